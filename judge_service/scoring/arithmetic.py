"""From findings to a total and a verdict. Pure, and exact: 70 of 70 never rounds to a fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from sparring.contract.errors import Invalid, ModelFailed, quoted
from sparring.v1.score_pb2 import (
    LEVEL_ABSENT,
    LEVEL_EXCELLENT,
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_NOT_APPLICABLE,
    OUTCOME_UNDECIDED,
    VERDICT_FAIL,
    VERDICT_PARTIAL,
    VERDICT_PASS,
    CriterionScore,
    Finding,
    Outcome,
    Verdict,
)

DEFAULT_THRESHOLD = 70.0


@dataclass(frozen=True, slots=True)
class Grade:
    total: float
    verdict: Verdict.ValueType


def share(findings: Sequence[Finding]) -> Fraction:
    """How much of a criterion is earned, from 0 to 1."""
    return sum(map(_credit, findings), Fraction()) / len(findings)


def outcome(findings: Sequence[Finding]) -> Outcome.ValueType:
    found = {finding.outcome for finding in findings}
    worst_first = (OUTCOME_NOT_APPLICABLE, OUTCOME_MISSED, OUTCOME_UNDECIDED)
    return next((each for each in worst_first if each in found), OUTCOME_MET)


def grade(criteria: Sequence[CriterionScore], objective: Finding | None, threshold: float) -> Grade:
    applying = [each for each in criteria if outcome(each.findings) != OUTCOME_NOT_APPLICABLE]
    required = [finding for each in applying if each.must_pass for finding in each.findings]
    for finding in (*required, *([objective] if objective else [])):
        if finding.outcome == OUTCOME_UNDECIDED:
            undecided = quoted(finding.check, 200)
            raise ModelFailed(f"The judge could not decide {undecided}, which the verdict needs.")

    if applying:
        earned = sum(_exact(each.weight) * share(each.findings) for each in applying)
        total = 100 * earned / sum(_exact(each.weight) for each in applying)
    elif objective:
        total = 100 * _credit(objective)
    else:
        raise Invalid("No criterion applies to this conversation, and there is no objective.")

    goals = [total >= _exact(threshold)]
    if objective:
        goals.append(objective.outcome == OUTCOME_MET)
    if not any(goals) or any(finding.outcome != OUTCOME_MET for finding in required):
        return Grade(float(total), VERDICT_FAIL)
    return Grade(float(total), VERDICT_PASS if all(goals) else VERDICT_PARTIAL)


def _credit(finding: Finding) -> Fraction:
    if finding.level:
        return Fraction(finding.level - LEVEL_ABSENT, LEVEL_EXCELLENT - LEVEL_ABSENT)
    return Fraction(finding.outcome == OUTCOME_MET)


def _exact(number: float) -> Fraction:
    """The number as it was written: 0.1, not the nearest binary fraction."""
    return Fraction(repr(number))
