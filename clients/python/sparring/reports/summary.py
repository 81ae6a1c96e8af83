"""From results to the summary and the gate. Pure: an interrupted caller concludes the same way."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from sparring.contract.intervals import wilson
from sparring.v1.simulation_report_pb2 import (
    REPLAY_MODE_LIVE,
    REPLAY_MODE_SCRIPTED,
    RESULT_STATUS_FAIL,
    RESULT_STATUS_PASS,
    Gate,
    ReplayModes,
    ScenarioResult,
    SimulationReport,
    SimulationSummary,
)
from sparring.v1.usage_pb2 import Usage


def conclude(report: SimulationReport, usage: Usage) -> None:
    """Fill in all that follows from the report's results."""
    modes = Counter(result.mode for result in report.results)
    report.replay_modes.CopyFrom(
        ReplayModes(live=modes[REPLAY_MODE_LIVE], scripted=modes[REPLAY_MODE_SCRIPTED])
    )
    report.summary.CopyFrom(_summary(report.results, usage))
    if not report.confirm_failures:
        report.summary.pass_k.extend(pass_k(report.results))
    report.gate.passed, report.gate.reason = _decide(report.gate, report.summary)


def trials_of(result: ScenarioResult) -> list[ScenarioResult]:
    return [result, *result.other_trials]


def is_unscored(gate: Gate, summary: SimulationSummary) -> bool:
    """Too much of the batch has no score for the gate to say anything about the agent."""
    return summary.error_rate > gate.max_error_rate or summary.errors == summary.total


def pass_k(results: Sequence[ScenarioResult]) -> list[float]:
    """For each k, the unbiased estimate that k conversations of a scenario all pass."""
    counts = [
        (sum(each.passed for each in trials_of(result)), len(trials_of(result)))
        for result in results
    ]
    most = max(played for _, played in counts)
    if most == 1:
        return []
    return [
        fmean(math.comb(passes, k) / math.comb(most, k) for passes, _ in counts)
        for k in range(1, most + 1)
    ]


def percent(share: float) -> str:
    """Only none is 0% and only all is 100%."""
    shown = min(max(share, 0.001), 0.999) if 0 < share < 1 else share
    return f"{round(shown * 100, 1):g}%"


def _summary(results: Sequence[ScenarioResult], usage: Usage) -> SimulationSummary:
    total, statuses = len(results), Counter(result.status for result in results)
    passed, failed = statuses[RESULT_STATUS_PASS], statuses[RESULT_STATUS_FAIL]
    errors = total - passed - failed
    scores = [result.score for result in results if result.HasField("score")]
    low, high = wilson(passed, total)
    return SimulationSummary(
        total=total,
        passed=passed,
        failed=failed,
        errors=errors,
        pass_rate=passed / total,
        pass_rate_low=low,
        pass_rate_high=high,
        error_rate=errors / total,
        avg_score=fmean(scores) if scores else None,
        total_cost_cents=None if usage.unpriced else usage.cost_cents,
        flaky=[result.id for result in results if result.flaky],
        conversations=sum(bool(each.session_id) for one in results for each in trials_of(one)),
        usage=usage,
    )


def _decide(gate: Gate, summary: SimulationSummary) -> tuple[bool, str]:
    of_all = f"of {summary.total} scenario{'s' * (summary.total != 1)}"
    passed = f"{summary.passed} {of_all} passed"
    if is_unscored(gate, summary):
        return False, f"{passed}, and {summary.errors} could not be scored."
    needed = "all" if gate.min_pass_rate == 1 else f"at least {percent(gate.min_pass_rate)}"
    return summary.pass_rate >= gate.min_pass_rate, f"{passed}; the gate needs {needed}."
