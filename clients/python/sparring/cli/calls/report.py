"""`sparring calls report`: means, trends and the team ranked."""

from typing import Annotated

import typer

from sparring.cli import output
from sparring.cli.calls import selection
from sparring.cli.scorecard import points
from sparring.contract.from_json import from_dict
from sparring.v1.call_report_pb2 import AgentReport, Measure, Tally
from sparring.v1.call_service_pb2 import GetAgentReportRequest

_PERIODS_SHOWN = 6


def report(
    agent: selection.AgentName = "",
    label: selection.Labels = None,
    since: selection.Since = "",
    before: selection.Before = "",
    period: Annotated[str, typer.Option(metavar="day|week|month")] = "week",
    as_json: output.AsJson = False,
) -> None:
    """Show means and trends by criterion, for one agent or for the team, ranked."""
    wanted = selection.filters(agent, label, since, before) | {"period": period}
    request = from_dict(wanted, GetAgentReportRequest)
    with selection.call_service() as service:
        found = service.GetAgentReport(request)
    if as_json:
        output.print_json(found)
    elif not found.calls:
        output.note("No calls were found.")
    else:
        _print_trends(found)
        if not agent:
            for measure in found.totals:
                if any(each.rank for each in measure.agents):
                    _print_ranking(measure)
    if found.omitted:
        output.note(f"The {found.omitted:,} least used fingerprints are left out. Narrow it down.")


def _print_trends(found: AgentReport) -> None:
    measures = [*found.totals, *found.criteria]
    dates = sorted({point.date for each in measures for point in each.trend})[-_PERIODS_SHOWN:]

    def row(measure: Measure) -> list[object]:
        trend = {point.date: _mean(point.tally) for point in measure.trend}
        return [
            measure.name if measure.id else "Overall",
            measure.fingerprint[:8],
            _mean(measure.tally),
            _passed(measure.tally),
            *(trend.get(date, "") for date in dates),
        ]

    output.out.print(f"Calls: {found.calls:,}. Each mean has its count in brackets.")
    output.print_table(("Criterion", "Fingerprint", "Mean", "Passed", *dates), map(row, measures))


def _print_ranking(measure: Measure) -> None:
    title = f"\nOverall {measure.fingerprint[:8]}, by {measure.model}: {measure.name}"
    output.out.print(output.text(title, "bold"))
    rows = (
        (each.rank or "", each.agent or "(no agent)", _mean(each.tally), _passed(each.tally))
        for each in measure.agents
    )
    output.print_table(("Rank", "Agent", "Mean", "Passed"), rows)


def _mean(tally: Tally) -> str:
    return f"{points(tally.mean)} ({tally.calls:,})" if tally.calls else "n/a"


def _passed(tally: Tally) -> str:
    undecided = f", {tally.undecided:,} undecided" if tally.undecided else ""
    return f"{tally.passed:,}{undecided}"
