"""What every form of the report says, in plain words."""

import json
import math
from collections.abc import Iterator

from sparring.contract.printable import printable
from sparring.contract.to_json import enum_name, to_dict
from sparring.reports.summary import is_unscored, percent, trials_of
from sparring.v1 import simulation_report_pb2 as pb
from sparring.v1.conversation_pb2 import Stage
from sparring.v1.score_pb2 import OUTCOME_MISSED, OUTCOME_UNDECIDED, Finding
from sparring.v1.simulation_report_pb2 import Change, PlayedAgent, ScenarioResult, SimulationReport
from sparring.v1.transcript_pb2 import Entry, Role, ToolCall

_WHOLE_TRANSCRIPT = 12
_LAST_ENTRIES = 4
_LINE_LENGTH = 400


def headline(report: SimulationReport) -> str:
    if report.gate.passed:
        return "Gate passed"
    return "Not fully scored" if is_unscored(report.gate, report.summary) else "Gate failed"


def status(result: ScenarioResult) -> str:
    return enum_name(pb.ResultStatus, result.status)


def agent_name(agent: PlayedAgent) -> str:
    if agent.agent_id:
        return f"{agent.agent_id} {agent.version_id} ({agent.description})"
    return agent.description


def figures(report: SimulationReport) -> Iterator[tuple[str, str]]:
    summary = report.summary
    interval = f"{percent(summary.pass_rate_low)} to {percent(summary.pass_rate_high)}"
    yield "Pass rate", f"{percent(summary.pass_rate)} (95% interval {interval})"
    if chances := summary.pass_k:
        yield "Trials", f"pass^1 {percent(chances[0])}, pass^{len(chances)} {percent(chances[-1])}"
    if summary.HasField("avg_score"):
        yield "Average score", str(math.floor(summary.avg_score))
    if summary.flaky:
        yield "Flaky", ", ".join(summary.flaky)
    yield "Cost", cost(report)
    yield "Agent", agent_name(report.agent)
    if report.customer_model:
        yield "Customer", report.customer_model
    yield "Judge", report.judge_model + (" (re-judged)" if report.rejudged else "")


def cost(report: SimulationReport) -> str:
    summary = report.summary
    return "unpriced" if summary.usage.unpriced else f"${summary.total_cost_cents / 100:,.4f}"


def needing_attention(report: SimulationReport) -> list[ScenarioResult]:
    """Failures, then errors, then flaky passes. What an interruption left unplayed is left out."""
    played = (each for each in report.results if each.error.reason != "INTERRUPTED")
    shown = (each for each in played if each.flaky or not each.passed)
    return sorted(shown, key=lambda each: (each.passed, each.status))


def worst_trial(result: ScenarioResult) -> ScenarioResult:
    """The conversation to read: for a flaky pass, the one that failed."""
    return next((each for each in trials_of(result) if not each.passed), result)


def cause(result: ScenarioResult) -> str:
    """In one line, why a scenario did not simply pass. Empty if it did."""
    trials, trial = trials_of(result), worst_trial(result)
    if trial.passed:
        return ""
    tally = f"passed {sum(each.passed for each in trials)} of {len(trials)}; "
    lead = ("flaky: " if result.flaky else "") + (tally if len(trials) > 1 else "")
    if trial.HasField("error"):
        stage = f"{enum_name(Stage, trial.error.stage)} stage: " if trial.error.stage else ""
        return f"{lead}{stage}{trial.error.message}"
    score, reasons = trial.full_score, []
    if any(each.must_pass and each.outcome == OUTCOME_MISSED for each in score.criteria):
        reasons.append("missed a must-pass")
    if not score.objective_met:
        reasons.append("objective not met")
    if score.overall_score < score.threshold:
        reasons.append(f"under the threshold of {score.threshold:g}")
    return lead + ", ".join(reasons)


def misses(trial: ScenarioResult) -> list[tuple[str, Finding]]:
    """Each check that earned nothing, with "must pass" or "objective" if it is one."""
    score = trial.full_score
    found = [
        ("must pass" if criterion.must_pass else "", finding)
        for criterion in sorted(score.criteria, key=lambda each: not each.must_pass)
        for finding in criterion.findings
    ]
    return [
        (label, finding)
        for label, finding in (("objective", score.objective), *found)
        if finding.outcome in (OUTCOME_MISSED, OUTCOME_UNDECIDED)
    ]


def miss_text(label: str, finding: Finding) -> str:
    undecided = "undecided" if finding.outcome == OUTCOME_UNDECIDED else ""
    cited = ", ".join(f"#{each.entry}" for each in finding.evidence)
    remarks = "; ".join(filter(None, (label, undecided, cited)))
    return f"{finding.check} ({remarks})" if remarks else finding.check


def cited(trial: ScenarioResult) -> set[int]:
    return {each.entry for _, finding in misses(trial) for each in finding.evidence}


def lines_in_question(trial: ScenarioResult) -> Iterator[tuple[int, str, str]]:
    """Number, speaker and text: a short conversation whole, or else what was cited and its end."""
    length, wanted = len(trial.transcript), cited(trial)
    for number, entry in enumerate(trial.transcript, 1):
        near = {number, number + 1} & wanted or number > length - _LAST_ENTRIES
        if near or length <= _WHOLE_TRANSCRIPT:
            for speaker, text in _said(entry):
                yield number, speaker, _shortened(text)


def call_text(call: ToolCall) -> str:
    arguments = ", ".join(
        f"{name}={_json(value)}" for name, value in sorted(to_dict(call.arguments).items())
    )
    result = f" → {_json(to_dict(call.result))}" if call.HasField("result") else ""
    return f"{call.name}({arguments}){result}"


def notable_changes(report: SimulationReport) -> list[Change]:
    return [each for each in report.comparison.changes if each.kind != pb.CHANGE_KIND_UNCHANGED]


def change_kind(change: Change) -> str:
    return enum_name(pb.ChangeKind, change.kind).replace("_", " ")


def change_detail(change: Change) -> str:
    sides = dict.fromkeys(filter(None, (change.status_before, change.status_after)))
    statuses = " → ".join(enum_name(pb.ResultStatus, side) for side in sides)
    return statuses + (f", score {change.score_change:+.3g}" if change.score_change else "")


def details(result: ScenarioResult) -> str:
    """The missed checks and the lines in question, as plain text."""
    trial = worst_trial(result)
    checks = [f"✗ {miss_text(*miss)}\n  {miss[1].note}" for miss in misses(trial)]
    lines = [f"#{number} {speaker}: {text}" for number, speaker, text in lines_in_question(trial)]
    return "\n\n".join("\n".join(part) for part in (checks, lines) if part)


def explain(report: SimulationReport) -> str:
    """The gate's decision and all that stood against it, for an assertion's message."""
    parts = (
        f"{each.id}: {status(each)}, {cause(each)}\n{details(each)}"
        for each in needing_attention(report)
    )
    return printable("\n\n".join([f"{headline(report)}. {report.gate.reason}", *parts]))


def _said(entry: Entry) -> Iterator[tuple[str, str]]:
    yield from (("tool", call_text(call)) for call in entry.tool_calls)
    if entry.content:
        yield enum_name(Role, entry.role), entry.content


def _shortened(text: str) -> str:
    """On one line, so that a reply cannot pose as the next speaker."""
    line = " ".join(text.split())
    return line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}…"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
