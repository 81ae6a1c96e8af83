"""A language model as the examiner: one call for a whole case."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from judge_service.scoring.questions import Answer, Case, Examination, Kind, Question
from service_kit.models.model import Model
from service_kit.models.prompt import Message, Prompt, Reply, Unusable, as_data
from service_kit.models.structured import Shape, schema_of
from service_kit.settings import Effort
from sparring.contract.to_json import enum_name, to_dict
from sparring.v1 import score_pb2
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry, Role

_INSTRUCTIONS = Path(__file__).with_name("judge_prompt.md").read_text(encoding="utf-8")
_LAYOUT_VERSION = "1"
"""Raise this when a change to this file alters what the model is shown."""
_TOKENS_FOR_COACHING = 1000
_TOKENS_PER_FINDING = 200

_OUTCOMES = {"met": score_pb2.OUTCOME_MET, "missed": score_pb2.OUTCOME_MISSED}
_LEVELS = {
    "absent": score_pb2.LEVEL_ABSENT,
    "poor": score_pb2.LEVEL_POOR,
    "fair": score_pb2.LEVEL_FAIR,
    "good": score_pb2.LEVEL_GOOD,
    "excellent": score_pb2.LEVEL_EXCELLENT,
}


class _Finding(Shape):
    """The evidence comes first, so that the answer is written in its light."""

    id: str
    entries: list[int] = Field(json_schema_extra={"minItems": 1})
    note: str
    answer: Literal["met", "missed", "absent", "poor", "fair", "good", "excellent", "undecided"]


class _Review(Shape):
    """One schema serves every rubric, since the provider is slow on first seeing a new one."""

    findings: list[_Finding]
    strengths: list[str]
    improvements: list[str]
    summary: str


class ModelExaminer:
    def __init__(self, model: Model, name: str, effort: Effort) -> None:
        self._model = model
        self._effort: Effort = effort
        self.model = name
        shown = json.dumps([_INSTRUCTIONS, _LAYOUT_VERSION, schema_of(_Review), effort])
        self.version = hashlib.sha256(shown.encode()).hexdigest()

    async def examine(self, case: Case) -> Examination:
        # The objective differs from call to call, so it stays out of the part that is cached.
        objective = [each for each in case.questions if each.kind == Kind.OBJECTIVE]
        rubric = [each for each in case.questions if each.kind != Kind.OBJECTIVE]
        conversation = (
            _section("objective", map(_question, objective))
            + _section("background", [_background(case)])
            + _section("transcript", (_entry(*each) for each in enumerate(case.transcript, 1)))
        )
        prompt = Prompt(
            model=self.model,
            system=[
                _INSTRUCTIONS,
                _section("policy", [case.policy] if case.policy else []),
                _section("questions", map(_question, rubric)),
            ],
            messages=[Message("user", [conversation])],
            schema=schema_of(_Review),
            effort=self._effort,
            max_tokens=_TOKENS_FOR_COACHING + _TOKENS_PER_FINDING * len(case.questions),
        )
        return await self._model.ask(prompt, partial(_read, case))


def _section(tag: str, values: Iterable[object]) -> str:
    lines = "\n".join(map(as_data, values))
    return f"<{tag}>\n{lines}\n</{tag}>\n" if lines else ""


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def _question(question: Question) -> dict[str, object]:
    return _present(id=question.id, kind=question.kind, text=question.text, about=question.context)


def _background(case: Case) -> dict[str, object]:
    return {"tool_calls_visible": case.tool_calls_visible} | _present(
        objections=list(case.objections),
        known_to_customer=case.hidden_context,
        hidden_facts=[_present(topic=fact.topic, fact=fact.wording) for fact in case.hidden_facts],
    )


def _entry(number: int, entry: Entry) -> dict[str, object]:
    calls = [to_dict(call) for call in entry.tool_calls]
    return _present(
        n=number, role=enum_name(Role, entry.role), tool_calls=calls, text=entry.content
    )


def _read(case: Case, reply: Reply) -> Examination:
    review = _Review.read(reply)
    asked = {question.id: question for question in case.questions}
    answers: dict[str, Answer] = {}
    for finding in review.findings:
        if finding.id not in asked:
            raise Unusable("it has a finding for an id that is not a question")
        if finding.id in answers:
            raise Unusable("it answers one question twice")
        answers[finding.id] = _answer(asked[finding.id].kind, finding, case.transcript)
    if unanswered := len(asked) - len(answers):
        raise Unusable(f"it leaves {unanswered} of {len(asked)} questions unanswered")
    return Examination(answers, review.summary, review.strengths, review.improvements)


def _answer(kind: Kind, finding: _Finding, transcript: Sequence[Entry]) -> Answer:
    if not all(1 <= number <= len(transcript) for number in finding.entries):
        raise Unusable("it cites an entry that the transcript does not have")
    if finding.answer == "undecided":
        return Answer(score_pb2.OUTCOME_UNDECIDED, finding.note, finding.entries)
    if finding.answer not in (_LEVELS if kind == Kind.RATING else _OUTCOMES):
        raise Unusable(f"{finding.answer} is not an answer to a question of the kind {kind}")

    gives_credit = kind != Kind.SITUATION and finding.answer not in ("missed", "absent")
    cites_agent = any(transcript[number - 1].role == ROLE_AGENT for number in finding.entries)
    if gives_credit and not cites_agent:
        raise Unusable("it gives the agent credit without citing an agent entry")
    if kind != Kind.RATING:
        return Answer(_OUTCOMES[finding.answer], finding.note, finding.entries)
    level = _LEVELS[finding.answer]
    outcome = _OUTCOMES["met" if level >= score_pb2.LEVEL_GOOD else "missed"]
    return Answer(outcome, finding.note, finding.entries, level)
