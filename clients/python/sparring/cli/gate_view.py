"""A simulation, laid out for the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType, group
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from sparring.cli.output import text
from sparring.cli.scorecard import points
from sparring.reports import wording
from sparring.v1.simulation_report_pb2 import ScenarioResult, SimulationReport

_COLOURS = {
    "pass": "green",
    "fail": "red",
    "error": "yellow",
    "fixed": "green",
    "regressed": "red",
}
_EXPLAINED = 10


def result_line(result: ScenarioResult) -> Text:
    status = wording.status(result)
    score = points(result.score) if result.HasField("score") else "–"
    line = Text.assemble((f"{status:<5}", f"bold {_COLOURS[status]}"), f" {score:>3}  ")
    line += text(" ".join(result.id.split()))
    if cause := wording.cause(result):
        line += text(f"  {' '.join(cause.split())}", "yellow" if result.flaky else "dim")
    return line


@group()
def conclusion(report: SimulationReport) -> Iterator[RenderableType]:
    """What went wrong comes first, so that the decision is the last thing on the screen."""
    problems = [each for each in wording.needing_attention(report) if each.transcript]
    for result in problems[:_EXPLAINED]:
        yield from _problem(result)
    if more := len(problems[_EXPLAINED:]):
        yield Text(f"\n{more} more are not explained here; --html shows them all.", "dim")
    if report.HasField("comparison"):
        yield from _comparison(report)
    yield Text()
    yield _grid(*((Text(label, "dim"), text(value)) for label, value in wording.figures(report)))
    style = "bold green" if report.gate.passed else "bold red"
    yield Text.assemble("\n", (f"{wording.headline(report)}. ", style), text(report.gate.reason))


def _problem(result: ScenarioResult) -> Iterator[RenderableType]:
    trial = wording.worst_trial(result)
    title = text(result.id, "bold") + text(f"  {result.title}", "not bold dim")
    yield Text()
    yield Rule(title, align="left", style="dim")
    reasons = [
        (Text("✗", "red"), text(wording.miss_text(*miss)) + text(f"\n{miss[1].note}", "dim"))
        for miss in wording.misses(trial)
    ]
    yield _grid(*reasons or [(Text("!", "yellow"), text(wording.cause(result)))])
    cited = wording.cited(trial)
    lines = [
        (
            Text(f"#{number}", "bold red" if number in cited else "dim"),
            Text(speaker, "cyan"),
            text(said, "dim" if speaker == "tool" else ""),
        )
        for number, speaker, said in wording.lines_in_question(trial)
    ]
    yield Padding(_grid(*lines), (1, 0, 0, 2), expand=False)


def _comparison(report: SimulationReport) -> Iterator[RenderableType]:
    yield text(f"\nAgainst {wording.agent_name(report.comparison.baseline)}", "bold")
    rows = [
        (
            Text(kind := wording.change_kind(change), _COLOURS.get(kind, "")),
            text(change.id),
            Text(wording.change_detail(change), "dim"),
        )
        for change in wording.notable_changes(report)
    ]
    yield _grid(*rows) if rows else Text("Nothing changed.")


def _grid(*rows: tuple[Text, ...]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in rows[0] if rows else ():
        grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
