"""A rubric's findings: each check with its answer, and the transcript's own words as evidence."""

from collections.abc import Iterable, Mapping, Sequence

from judge_service.scoring.questions import OBJECTIVE, Answer, check_id, rating_id, situation_id
from judge_service.scoring.rules import Rules
from service_kit.masking import mask
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import (
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_NOT_APPLICABLE,
    OUTCOME_UNDECIDED,
    Evidence,
    Finding,
)
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

_EVIDENCE_PER_FINDING = 5
_QUOTE_LENGTH = 2000


class Findings:
    def __init__(
        self, masked: Sequence[Entry], answers: Mapping[str, Answer], rules: Rules
    ) -> None:
        self._transcript = masked
        self._answers = answers
        self._rules = rules

    def of_objective(self, objective: str) -> Finding:
        return self._finding(objective, self._answers[OBJECTIVE])

    def of_criterion(self, criterion: Criterion) -> list[Finding]:
        answered = [
            (check.text, self._answers[check_id(criterion, index)])
            if check.text
            else self._rules.decide(check)
            for index, check in enumerate(criterion.checks)
        ] or [(criterion.description, self._answers[rating_id(criterion)])]
        situation = (
            self._answers[situation_id(criterion)] if criterion.applies_when.strip() else None
        )
        return [self._finding(check, _given(situation, answer)) for check, answer in answered]

    def _finding(self, check: str, answer: Answer) -> Finding:
        return Finding(
            check=mask(check),
            outcome=answer.outcome,
            level=answer.level,
            note=mask(answer.note),
            evidence=self._evidence(answer.entries),
        )

    def _evidence(self, numbers: Iterable[int]) -> list[Evidence]:
        entries = {number: self._transcript[number - 1] for number in numbers}
        agent_first = sorted(entries, key=lambda number: entries[number].role != ROLE_AGENT)
        return [
            Evidence(entry=number, role=entries[number].role, quote=_quote(entries[number]))
            for number in sorted(agent_first[:_EVIDENCE_PER_FINDING])
        ]


def _given(situation: Answer | None, answer: Answer) -> Answer:
    """What an answer comes to, given whether its criterion's situation arose."""
    if situation is None or situation.outcome == OUTCOME_MET:
        return answer
    if situation.outcome == OUTCOME_MISSED:
        return Answer(OUTCOME_NOT_APPLICABLE, situation.note)
    if answer.outcome == OUTCOME_MET:
        return answer
    # The agent can be neither blamed nor excused while it is unknown whether this applied.
    return Answer(OUTCOME_UNDECIDED, situation.note)


def _quote(entry: Entry) -> str:
    text = entry.content or f"[called {', '.join(call.name for call in entry.tool_calls)}]"
    return text if len(text) <= _QUOTE_LENGTH else text[:_QUOTE_LENGTH] + "…"
