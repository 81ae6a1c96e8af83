"""A report beside its baseline, scenario by scenario."""

from sparring.v1 import simulation_report_pb2 as pb
from sparring.v1.simulation_report_pb2 import Change, Comparison, ScenarioResult, SimulationReport


def compare(baseline: SimulationReport, report: SimulationReport) -> Comparison:
    before = {result.id: result for result in baseline.results}
    after = {result.id: result for result in report.results}
    changes = [_change(name, before.get(name), after.get(name)) for name in after | before]
    return Comparison(
        baseline=baseline.agent,
        baseline_pass_rate=baseline.summary.pass_rate,
        changes=sorted(changes, key=lambda change: (change.kind, change.score_change)),
    )


def _change(name: str, before: ScenarioResult | None, after: ScenarioResult | None) -> Change:
    change = Change(
        id=name,
        status_before=before.status if before else pb.RESULT_STATUS_UNSPECIFIED,
        status_after=after.status if after else pb.RESULT_STATUS_UNSPECIFIED,
    )
    if not before or not after:
        change.kind = pb.CHANGE_KIND_ADDED if after else pb.CHANGE_KIND_REMOVED
    elif before.scenario_fingerprint != after.scenario_fingerprint:
        change.kind = pb.CHANGE_KIND_SCENARIO_EDITED
    elif not (before.HasField("score") and after.HasField("score")):
        change.kind = pb.CHANGE_KIND_UNSCORED
    elif before.full_score.fingerprint != after.full_score.fingerprint:
        change.kind = pb.CHANGE_KIND_JUDGE_CHANGED
    else:
        change.score_change = after.score - before.score
        if before.passed != after.passed:
            change.kind = pb.CHANGE_KIND_FIXED if after.passed else pb.CHANGE_KIND_REGRESSED
        elif change.score_change:
            change.kind = pb.CHANGE_KIND_SCORE_CHANGED
        else:
            change.kind = pb.CHANGE_KIND_UNCHANGED
    return change
