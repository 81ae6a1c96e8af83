"""The examiner that runs on this machine."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from judge_service.scoring.embedded.claims import COURTESY, Claim
from judge_service.scoring.embedded.grammar import claims
from judge_service.scoring.embedded.notes import undecided
from judge_service.scoring.embedded.passages import is_english, passages
from judge_service.scoring.embedded.reading import Reading
from judge_service.scoring.embedded.search import Search
from judge_service.scoring.questions import Answer, Case, Examination, Kind, Question
from service_kit.embedded.entailment import DEFAULT_ENTAILMENT_MODEL, Entailment
from service_kit.embedded.worker import in_worker
from service_kit.usage import charge
from sparring.contract.errors import Invalid, quoted
from sparring.v1.score_pb2 import (
    LEVEL_ABSENT,
    LEVEL_EXCELLENT,
    LEVEL_FAIR,
    LEVEL_GOOD,
    LEVEL_POOR,
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_UNDECIDED,
)
from sparring.v1.usage_pb2 import Usage

DEFAULT_SCREEN_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"

MAX_READINGS = 50_000
"""Passages times statements: a call of 1,000 short entries against 50 simple checks."""
MAX_STATEMENT_LENGTH = 600

_FOREIGN = undecided("The embedded judge reads only English")


class EmbeddedExaminer:
    def __init__(
        self, model: str = DEFAULT_ENTAILMENT_MODEL, screen: str = DEFAULT_SCREEN_MODEL
    ) -> None:
        """`screen` shortlists lines and `model` decides. Each is a hub id or a folder."""
        self._careful = Entailment(model)
        self._quick = Entailment(screen)

    @property
    def model(self) -> str:
        return self._careful.model

    @cached_property
    def version(self) -> str:
        # This package is to these models what a prompt is to a chat model.
        sources = sorted(Path(__file__).parent.glob("*.*"))
        texts = [self._quick.model, *(source.read_text("utf-8") for source in sources)]
        return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]

    async def load(self) -> None:
        await in_worker(self._quick.load)
        await in_worker(self._careful.load)

    async def examine(self, case: Case) -> Examination:
        search = Search(self._careful, self._quick)
        answers = await in_worker(lambda: answer_all(case, search))
        charge(self.model, Usage(model_calls=1, input_tokens=search.tokens, cost_cents=0))
        return Examination(answers)


def answer_all(case: Case, search: Search) -> dict[str, Answer]:
    lines = passages(case.transcript)
    if not is_english(each for each in lines if each.by_agent):
        return {question.id: _FOREIGN for question in case.questions}
    parsed = {question: _claims(question) for question in case.questions}
    asked = [
        (choice, question.kind == Kind.SITUATION)
        for question, parts in parsed.items()
        for claim in parts
        for choice in (claim, *claim.otherwise)
    ]
    statements = sum(len(claim.sought) for claim, _ in asked)
    if (readings := len(lines) * statements) > MAX_READINGS:
        raise Invalid.field(
            "transcript",
            f"needs {readings:,} readings against this rubric, and the embedded judge makes at "
            f"most {MAX_READINGS:,}. Use fewer checks, or a hosted model",
        )
    reading = Reading(case, search)
    search.prepare(
        [each for claim, situation in asked for each in reading.probes(claim, situation=situation)]
    )
    return {question.id: _answer(question, parts, reading) for question, parts in parsed.items()}


def _claims(question: Question) -> list[Claim]:
    parts = claims(question.text, question.kind)
    if any(len(claim.statement) > MAX_STATEMENT_LENGTH for claim in parts):
        raise Invalid(
            f"{quoted(question.text)} has a clause of over {MAX_STATEMENT_LENGTH} characters, "
            "which is too long for the embedded judge. Write it as shorter sentences."
        )
    return parts


def _answer(question: Question, parts: Sequence[Claim], reading: Reading) -> Answer:
    if question.kind == Kind.SITUATION:
        return _all([reading.arose(claim) for claim in parts])
    answers = [reading.decide(claim) for claim in parts]
    if question.kind == Kind.RATING:
        return _rating(answers, reading.decide(COURTESY))
    return _all(answers)


def _all(answers: Sequence[Answer]) -> Answer:
    for outcome in (OUTCOME_MISSED, OUTCOME_UNDECIDED):
        if found := [answer for answer in answers if answer.outcome == outcome]:
            return found[0]
    quoting = next((answer for answer in reversed(answers) if answer.entries), answers[0])
    return replace(quoting, entries=sorted({entry for each in answers for entry in each.entries}))


def _rating(answers: Sequence[Answer], courtesy: Answer) -> Answer:
    """The level follows the share of the description that was shown. Rudeness caps it."""
    decided = [answer for answer in answers if answer.outcome != OUTCOME_UNDECIDED]
    if len(decided) <= len(answers) / 2:
        return next(answer for answer in answers if answer.outcome == OUTCOME_UNDECIDED)
    share = sum(answer.outcome == OUTCOME_MET for answer in decided) / len(answers)
    if share and courtesy.outcome == OUTCOME_MISSED:
        return replace(courtesy, level=LEVEL_POOR)
    levels = (LEVEL_ABSENT, LEVEL_POOR, LEVEL_FAIR, LEVEL_GOOD, LEVEL_EXCELLENT)
    level = levels[max(int(share * 4), share > 0)]
    outcome = OUTCOME_MET if level >= LEVEL_GOOD else OUTCOME_MISSED
    shown = _all([answer for answer in decided if answer.outcome == outcome] or answers)
    return replace(shown, outcome=outcome, level=level)
