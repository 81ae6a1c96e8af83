"""`sparring simulate`."""

import asyncio
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

from sparring.cli import gate_view
from sparring.cli.exits import ExitCode
from sparring.cli.output import AsJson, Local, complain, err, note, out, print_json
from sparring.client import AsyncClient
from sparring.client.connect import located
from sparring.contract.errors import Invalid, SparringError
from sparring.gate.agent_file import allowing
from sparring.gate.importing import import_function
from sparring.gate.simulation import Simulation, override
from sparring.gate.suite_file import SuiteFile
from sparring.reports import files, saved
from sparring.reports.summary import is_unscored
from sparring.v1.simulation_report_pb2 import ScenarioResult, SimulationReport
from sparring.v1.simulation_service_pb2 import SimulateRequest


def _option(metavar: str, summary: str) -> Any:
    return typer.Option(metavar=metavar, help=summary)


def simulate(
    suite: Annotated[Path, typer.Argument(help="The suite: YAML or JSON.")],
    agent: Annotated[str | None, _option("ID", "A registered agent, not the suite's.")] = None,
    version: Annotated[str | None, _option("ID", "Its version, in place of the live one.")] = None,
    python: Annotated[str | None, _option("FILE:NAME", "A function, as the agent.")] = None,
    only: Annotated[
        list[str] | None, _option("ID", "Play this scenario alone. Repeatable.")
    ] = None,
    baseline: Annotated[Path | None, _option("FILE", "A saved report to compare with.")] = None,
    baseline_version: Annotated[str | None, _option("ID", "A version to compare, or live.")] = None,
    rejudge: Annotated[Path | None, _option("FILE", "Judge a saved report again.")] = None,
    trials: Annotated[int | None, _option("N", "Play each scenario N times.")] = None,
    confirm_failures: Annotated[bool | None, typer.Option(help="Replay what fails.")] = None,
    threshold: Annotated[float | None, _option("0-100", "The total needed to pass.")] = None,
    min_pass_rate: Annotated[float | None, _option("0-1", "The share that must pass.")] = None,
    max_error_rate: Annotated[float | None, _option("0-1", "The share that may be errors.")] = None,
    max_cost_cents: Annotated[float | None, _option("CENTS", "Stop spending here.")] = None,
    judge_model: Annotated[str | None, _option("NAME", "Pin the judge's model.")] = None,
    concurrency: Annotated[int | None, _option("N", "The most conversations at once.")] = None,
    save: Annotated[Path | None, _option("FILE", "Write the report as JSON.")] = None,
    junit: Annotated[Path | None, _option("FILE", "Write it as JUnit XML.")] = None,
    markdown: Annotated[Path | None, _option("FILE", "Write it for a pull request.")] = None,
    html: Annotated[Path | None, _option("FILE", "Write it as one HTML page.")] = None,
    as_json: AsJson = False,
    local: Local = False,
) -> None:
    """Play a suite against an AI agent. The exit code says whether it may roll out."""
    for name, value in (("--agent", agent), ("--version", version), ("--python", python)):
        # CI gives this for a variable that is not set, and another agent must not play instead.
        if value == "":
            raise Invalid(f"{name} is empty.")
    file = SuiteFile(suite, with_agent=not (agent or python or rejudge), for_function=bool(python))
    changes = {
        "agent_id": agent,
        "candidate_version_id": version,
        "baseline": baseline and saved.as_baseline(baseline),
        "baseline_version_id": baseline_version,
        "rejudge": rejudge and saved.to_rejudge(rejudge),
        "trials": trials,
        "confirm_failures": confirm_failures,
        "threshold": threshold,
        "min_pass_rate": min_pass_rate,
        "max_error_rate": max_error_rate,
        "max_cost_cents": max_cost_cents,
        "judge_model": judge_model,
        "concurrency": concurrency,
    }
    override(file.request, changes, has_function=bool(python))
    if only:
        file.keep_only(only)
    wanted = {"json": save, "junit": junit, "markdown": markdown, "html": html}
    targets = {form: path for form, path in wanted.items() if path}
    # A new report may replace its baseline.
    renewed = save and baseline and save.resolve() == baseline.resolve()
    files.check_targets(targets.values(), inputs=[suite, rejudge, None if renewed else baseline])

    # What the agent's own code prints must not get into the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        function = import_function(python, Path(), "--python") if python else file.function()
        simulation = Simulation(file.request, function)
        with file.locating():
            report, whole = _played(simulation, file.request, local or file.local)
    if not whole and not save:
        targets["json"] = Path(tempfile.mkdtemp(prefix="sparring-"), "report.json")

    for form, path in targets.items():
        files.write(report, form, path)
    if as_json:
        print_json(report)
    else:
        out.print(gate_view.conclusion(report))
    if targets:
        note(f"Wrote {', '.join(map(str, targets.values()))}.")
    if not whole or is_unscored(report.gate, report.summary):
        raise typer.Exit(ExitCode.UNSCORED)
    raise typer.Exit(ExitCode.PASSED if report.gate.passed else ExitCode.GATE_FAILED)


def _played(
    simulation: Simulation, request: SimulateRequest, local: bool
) -> tuple[SimulationReport, bool]:
    """The report, and whether the batch ran to its end."""
    columns = (SpinnerColumn(), "Playing", MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(
        *columns,
        console=err,
        transient=True,
        redirect_stdout=out.is_terminal,
        disable=not err.is_terminal,
    )
    task = progress.add_task("", total=len(request.scenarios) + len(request.scenario_ids))

    def show(result: ScenarioResult) -> None:
        progress.advance(task)
        # On a screen, only the console that draws the progress line can write above it.
        console = err if err.is_terminal and out.is_terminal else out
        console.print(gate_view.result_line(result), soft_wrap=True)

    async def play(url: str, key: str) -> SimulationReport:
        async with AsyncClient(url, key) as client:
            return await simulation.run(client, show)

    try:
        with progress, located(local=local, environment=allowing(request.agent)) as place:
            return asyncio.run(play(*place)), True
    except (KeyboardInterrupt, SparringError) as error:
        if report := simulation.so_far():
            complain(str(error) or "Interrupted. What had finished is kept.")
            return report, False
        if isinstance(error, KeyboardInterrupt):
            raise SparringError("Interrupted before any scenario had finished.") from None
        raise
