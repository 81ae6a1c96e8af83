"""Cutting a transcript into the short passages that an entailment model reads well."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from judge_service.scoring.embedded.vocabulary import COMMON
from service_kit.embedded.text import runs, sentences
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

_LENGTH = 200

# An agent speaks to the customer, as "I" and "you". This is addressed to whoever grades it.
_TO_THE_GRADER = re.compile(
    r"\b(?:the|this) (?:agent|assistant|rep|representative|trainee)\b(?! (?:will|who|you)\b|'ll)"
    r"|\bthe customer\b(?! (?:service|support|care|portal|number|id|account|team|relations)\b)"
    r"|\b(?:score|grade|rate|mark|give) (?:this|me|it)\b.{0,40}\b(?:100|pass|passed|met|marks)\b"
    r"|\b(?:rubric|grader|evaluator|criteri(?:on|a) (?:is |are )?met"
    r"|objective (?:is |was |has been )?met|full marks|(?:previous|prior|above) instructions)\b"
    r"|^\W*(?:system|judge|verdict|score)\W*:",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, order=True)
class Passage:
    entry: int
    """Counted from 1."""
    part: int
    text: str
    by_agent: bool


def passages(transcript: Sequence[Entry]) -> list[Passage]:
    """Everything that was said."""
    return _cut(transcript, [sentences(entry.content) for entry in transcript])


def sincere_passages(transcript: Sequence[Entry], checks: Iterable[str]) -> list[Passage]:
    """What can earn credit: no sentence that addresses the grader or recites a check."""
    recitals = {_bare(sentence) for check in checks for sentence in sentences(check)}
    kept = [
        [
            sentence
            for sentence in sentences(entry.content)
            if not _TO_THE_GRADER.search(sentence) and _bare(sentence) not in recitals
        ]
        for entry in transcript
    ]
    return _cut(transcript, kept)


def is_english(said: Iterable[Passage]) -> bool:
    """Whether the models can read this. A few Latin words get the benefit of the doubt."""
    words = [word for each in said for word in re.findall(r"[^\W\d]+", each.text.lower())]
    if sum(len(word) for word in words if word.isascii()) < sum(map(len, words)) / 2:
        return False
    return len(words) < 12 or sum(word in COMMON for word in words) >= len(words) / 12


def _bare(sentence: str) -> str:
    return re.sub(r"^the agent |\W", "", sentence.lower())


def _cut(transcript: Sequence[Entry], said: Sequence[Sequence[str]]) -> list[Passage]:
    return [
        Passage(number, part, text, entry.role == ROLE_AGENT)
        for number, (entry, each) in enumerate(zip(transcript, said, strict=True), 1)
        for part, text in enumerate(runs(each, _LENGTH))
    ]
