"""The words of a Score, built from its findings."""

import math
from collections.abc import Sequence

from judge_service.scoring.questions import Examination
from sparring.v1.score_pb2 import (
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_UNDECIDED,
    VERDICT_FAIL,
    VERDICT_PARTIAL,
    VERDICT_PASS,
    Finding,
    Score,
)

_POINTS = 3
_VERDICTS = {VERDICT_PASS: "Pass", VERDICT_PARTIAL: "Partial", VERDICT_FAIL: "Fail"}


def feedback(findings: Sequence[Finding]) -> str:
    """Up to two notes, with what cost points first."""
    ranked = sorted(findings, key=lambda finding: finding.outcome == OUTCOME_MET)
    return " ".join(list(dict.fromkeys(finding.note for finding in ranked))[:2])


def coach(score: Score, examination: Examination) -> None:
    """Code states the result, so that a model's summary cannot contradict the verdict unseen."""
    score.summary = " ".join(f"{_result(score)} {examination.summary}".split())
    heaviest = sorted(score.criteria, key=lambda each: (not each.must_pass, -each.weight))
    findings = [finding for criterion in heaviest for finding in criterion.findings]
    if score.HasField("objective"):
        findings.append(score.objective)
    done = [each.note for each in findings if each.outcome == OUTCOME_MET and each.evidence]
    missed = [each.note for each in findings if each.outcome == OUTCOME_MISSED]
    score.strengths.extend(list(dict.fromkeys(examination.strengths or done))[:_POINTS])
    score.improvements.extend(list(dict.fromkeys(examination.improvements or missed))[:_POINTS])


def _result(score: Score) -> str:
    total = math.floor(score.overall_score * 10) / 10
    sentences = [f"{_VERDICTS[score.verdict]}: {total:g} of 100, with {score.threshold:g} needed."]
    if score.HasField("objective_met"):
        sentences.append(f"The objective was {'met' if score.objective_met else 'not met'}.")
    failed = [
        each.name for each in score.criteria if each.must_pass and each.outcome == OUTCOME_MISSED
    ]
    if failed:
        sentences.append(f"Must-pass missed: {'; '.join(name.rstrip('.') for name in failed)}.")
    findings = [finding for criterion in score.criteria for finding in criterion.findings]
    if undecided := sum(finding.outcome == OUTCOME_UNDECIDED for finding in findings):
        sentences.append(
            f"{undecided} of {len(findings)} checks could not be decided, and earned nothing."
        )
    return " ".join(sentences)
