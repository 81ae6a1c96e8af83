"""From a scenario's conversations to its result, and when to play one more. Pure."""

from collections.abc import Sequence

from sparring.v1.score_pb2 import OUTCOME_MISSED
from sparring.v1.simulation_report_pb2 import (
    RESULT_STATUS_ERROR,
    RESULT_STATUS_FAIL,
    ScenarioResult,
)

# The strictest rule that blocks under 3% of 20-scenario batches for an agent that passes each
# scenario 95% of the time. benchmarks/flakiness.py shows the trade-off.
PASSES_TO_CLEAR = 4
FAILURES_TO_CONFIRM = 3


def needs_replay(trials: Sequence[ScenarioResult]) -> bool:
    """Under `confirm_failures`: something failed, and it is still open whether by chance."""
    return _may_be_chance(trials) and sum(each.passed for each in trials) < PASSES_TO_CLEAR


def decide(trials: Sequence[ScenarioResult], confirm_failures: bool) -> ScenarioResult:
    """The conversation that stands for them all, with the others beneath it."""
    if confirm_failures and _may_be_chance(trials) and not needs_replay(trials):
        result = next(each for each in trials if each.passed)
    else:
        result = min(trials, key=_worst_first)
    result.flaky = any(map(_failed, trials)) and any(each.passed for each in trials)
    result.other_trials.extend(each for each in trials if each is not result)
    return result


def _may_be_chance(trials: Sequence[ScenarioResult]) -> bool:
    final = any(each.status == RESULT_STATUS_ERROR or _missed_must_pass(each) for each in trials)
    return not final and 0 < sum(map(_failed, trials)) < FAILURES_TO_CONFIRM


def _worst_first(trial: ScenarioResult) -> tuple[bool, ...]:
    return not _missed_must_pass(trial), not _failed(trial), trial.passed


def _failed(trial: ScenarioResult) -> bool:
    return trial.status == RESULT_STATUS_FAIL


def _missed_must_pass(trial: ScenarioResult) -> bool:
    criteria = trial.full_score.criteria
    return any(each.must_pass and each.outcome == OUTCOME_MISSED for each in criteria)
