"""What stands in a record once its reviews are taken into account. Pure."""

from contextlib import suppress
from copy import deepcopy

from judge_service.scoring import arithmetic, coaching
from judge_service.scoring.questions import Examination
from sparring.contract.errors import Invalid, quoted
from sparring.v1 import call_pb2
from sparring.v1.call_pb2 import Call, Override, Review, Scoring
from sparring.v1.score_pb2 import (
    LEVEL_ABSENT,
    LEVEL_EXCELLENT,
    LEVEL_GOOD,
    LEVEL_UNSPECIFIED,
    OUTCOME_MET,
    OUTCOME_MISSED,
    OUTCOME_NOT_APPLICABLE,
    CriterionScore,
    Finding,
    Score,
)

_STATES = {
    call_pb2.REVIEW_ACTION_ACKNOWLEDGE: call_pb2.REVIEW_STATE_ACKNOWLEDGED,
    call_pb2.REVIEW_ACTION_OVERRIDE: call_pb2.REVIEW_STATE_OVERRIDDEN,
}
_LEVELS = {OUTCOME_MET: LEVEL_EXCELLENT, OUTCOME_MISSED: LEVEL_ABSENT}


def standing_score(scoring: Scoring) -> Score:
    return scoring.overridden if scoring.HasField("overridden") else scoring.original


def review_state(call: Call, number: int) -> call_pb2.ReviewState.ValueType:
    """An appeal is open until the call's next review, even through a rescore."""
    if call.reviews and call.reviews[-1].action == call_pb2.REVIEW_ACTION_APPEAL:
        return call_pb2.REVIEW_STATE_APPEALED
    for review in reversed(call.reviews):
        if review.scoring == number and review.action in _STATES:
            return _STATES[review.action]
    if call.scorings[number - 1].HasField("overridden"):
        return call_pb2.REVIEW_STATE_OVERRIDDEN
    return call_pb2.REVIEW_STATE_UNREVIEWED


def showing(call: Call, number: int | None = None) -> Call:
    """Fill in the fields that are never stored, from one scoring: by default the latest."""
    call.scoring = number or len(call.scorings)
    call.score.CopyFrom(standing_score(call.scorings[call.scoring - 1]))
    call.review_state = review_state(call, call.scoring)
    return call


def add_scoring(call: Call, scoring: Scoring) -> None:
    call.scorings.append(scoring)
    for review in call.reviews:
        _carry(call, review, call.scorings[-1])


def add_review(call: Call, review: Review) -> None:
    if review.scoring > len(call.scorings):
        raise Invalid.field("scoring", f"must be from 1 to {len(call.scorings)}")
    reviewed = call.scorings[review.scoring - 1]
    _check(review, reviewed.original)
    _apply(review, reviewed.original, reviewed)
    call.reviews.append(review)
    for number, scoring in enumerate(call.scorings, 1):
        if number != review.scoring:
            _carry(call, review, scoring)


def _carry(call: Call, review: Review, scoring: Scoring) -> None:
    # Under another rubric, an override may leave nothing to grade. It then does not hold there.
    with suppress(Invalid):
        _apply(review, call.scorings[review.scoring - 1].original, scoring)


def _check(review: Review, score: Score) -> None:
    criteria = {criterion.id: criterion for criterion in score.criteria}
    for index, override in enumerate(review.overrides):
        where = f"overrides[{index}]"
        if (criterion := criteria.get(override.criterion_id)) is None:
            known = f"must be one of {', '.join(criteria)}, not {quoted(override.criterion_id)}"
            raise Invalid.field(f"{where}.criterion_id", known)
        if override.check > len(criterion.findings):
            raise Invalid.field(f"{where}.check", f"must be from 1 to {len(criterion.findings)}")
        if override.level and _has_checks(criterion):
            raise Invalid.field(f"{where}.level", "is for a rated criterion; give an outcome")
    if review.HasField("objective_met") and not score.HasField("objective"):
        raise Invalid.field("objective_met", "cannot be set, as this score has no objective")


def _apply(review: Review, reviewed: Score, scoring: Scoring) -> None:
    """Put a review's overrides into a scoring, wherever it grades what `reviewed` did."""
    score = deepcopy(standing_score(scoring))
    note = " ".join(f"Overridden by {review.reviewer or 'a reviewer'}. {review.note}".split())
    fingerprints = {criterion.id: criterion.fingerprint for criterion in reviewed.criteria}
    matched = [
        (criterion, override)
        for override in review.overrides
        for criterion in score.criteria
        if criterion.fingerprint == fingerprints[override.criterion_id]
    ]
    for criterion, override in matched:
        chosen = slice(override.check - 1, override.check) if override.check else slice(None)
        for finding in criterion.findings[chosen]:
            _set(finding, override, note)
    objective = (
        review.HasField("objective_met") and score.objective.check == reviewed.objective.check
    )
    if objective:
        score.objective.outcome = OUTCOME_MET if review.objective_met else OUTCOME_MISSED
        score.objective.note = note
        score.objective_met = review.objective_met
    if matched or objective:
        _regrade(score)
        scoring.overridden.CopyFrom(score)


def _set(finding: Finding, override: Override, note: str) -> None:
    finding.note = note
    finding.outcome = override.outcome or (
        OUTCOME_MET if override.level >= LEVEL_GOOD else OUTCOME_MISSED
    )
    if finding.level or override.level:
        finding.level = override.level or _LEVELS.get(override.outcome, LEVEL_UNSPECIFIED)


def _has_checks(criterion: CriterionScore) -> bool:
    """A lone finding with no answer may be a rating that was never given, so it takes a level."""
    first, *others = criterion.findings
    return bool(others) or (first.outcome in _LEVELS and not first.level)


def _regrade(score: Score) -> None:
    for criterion in score.criteria:
        if len({each.outcome == OUTCOME_NOT_APPLICABLE for each in criterion.findings}) > 1:
            whole = "applies or does not as a whole, so override all its checks"
            raise Invalid.field("overrides", f"{quoted(criterion.id)} {whole}")
        criterion.outcome = arithmetic.outcome(criterion.findings)
        criterion.feedback = coaching.feedback(criterion.findings)
        criterion.score = float(100 * arithmetic.share(criterion.findings))
        if criterion.outcome == OUTCOME_NOT_APPLICABLE:
            criterion.ClearField("score")
    objective = score.objective if score.HasField("objective") else None
    grade = arithmetic.grade(score.criteria, objective, score.threshold)
    score.overall_score, score.verdict = grade.total, grade.verdict
    # The model's coaching was written for its own findings.
    del score.strengths[:], score.improvements[:]
    coaching.coach(score, Examination({}))
