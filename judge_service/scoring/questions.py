"""What an examiner is asked about a conversation, and how it answers.

An examiner proposes findings and nothing more. Weights, must-pass and the verdict never reach it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sparring.v1.judge_service_pb2 import KnownFact
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import LEVEL_UNSPECIFIED, Level, Outcome
from sparring.v1.transcript_pb2 import Entry

OBJECTIVE = "objective"


class Kind(StrEnum):
    CHECK = "check"
    """Is this statement about the agent true?"""
    RATING = "rating"
    """How well does the agent do this, on five levels?"""
    SITUATION = "situation"
    """Did this arise? Met means that it did. Either speaker's entries may show it."""
    OBJECTIVE = "objective"
    """Had the agent achieved this by the end?"""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    kind: Kind
    text: str
    context: str = ""
    """The description of the criterion that a check belongs to."""


@dataclass(frozen=True, slots=True)
class Case:
    """One conversation to examine. Secrets in it are already masked."""

    transcript: Sequence[Entry]
    questions: Sequence[Question]
    policy: str = ""
    tool_calls_visible: bool = False
    """The transcript shows every call that the agent made, so they outrank its claims."""
    objections: Sequence[str] = ()
    hidden_context: str = ""
    hidden_facts: Sequence[KnownFact] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Outcome.ValueType
    """Met, missed or undecided. A rating is met on the top two levels."""
    note: str
    """One sentence on what the agent really said or did."""
    entries: Sequence[int] = ()
    """The entries behind it, counted from 1."""
    level: Level.ValueType = LEVEL_UNSPECIFIED


@dataclass(frozen=True, slots=True)
class Examination:
    answers: Mapping[str, Answer]
    """Exactly one for each question, by its id."""
    summary: str = ""
    """Coaching, here and below. Where it is empty, code builds it from the findings."""
    strengths: Sequence[str] = ()
    improvements: Sequence[str] = ()


class Examiner(Protocol):
    @property
    def model(self) -> str:
        """The name that each Score carries."""

    @property
    def version(self) -> str:
        """Changes with anything else that shapes its answers. It goes into fingerprints."""

    async def examine(self, case: Case) -> Examination:
        """Raise `ModelFailed` rather than guess, and `Invalid` for a case that is too large."""


def check_id(criterion: Criterion, index: int) -> str:
    return f"{criterion.id}.{index + 1}"


def rating_id(criterion: Criterion) -> str:
    return f"{criterion.id}.rating"


def situation_id(criterion: Criterion) -> str:
    return f"{criterion.id}.applies"


def questions(rubric: Sequence[Criterion], objective: str) -> Iterator[Question]:
    """All that needs a model. Rules are left out, since code decides them."""
    for criterion in rubric:
        if criterion.applies_when.strip():
            yield Question(situation_id(criterion), Kind.SITUATION, criterion.applies_when)
        if not criterion.checks:
            yield Question(rating_id(criterion), Kind.RATING, criterion.description)
        for index, check in enumerate(criterion.checks):
            if check.text:
                name = check_id(criterion, index)
                yield Question(name, Kind.CHECK, check.text, criterion.description)
    if objective.strip():
        yield Question(OBJECTIVE, Kind.OBJECTIVE, objective)
