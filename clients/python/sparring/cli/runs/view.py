"""Reaching runs, and laying one out for the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from rich.text import Text

from sparring.cli.exits import ExitCode
from sparring.cli.output import complain, note, out, print_json, print_table, text
from sparring.cli.scorecard import points, scorecard, verdict
from sparring.client import connect
from sparring.contract.to_json import enum_name
from sparring.v1.conversation_pb2 import STAGE_JUDGE
from sparring.v1.run_pb2 import RUN_STATUS_COMPLETED, Run, RunStatus, VoiceTurn
from sparring.v1.run_service_pb2 import WatchRunRequest
from sparring.v1.run_service_pb2_grpc import RunServiceStub
from sparring.v1.score_pb2 import VERDICT_PASS
from sparring.v1.transcript_pb2 import ROLE_CUSTOMER

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id.")]


@contextmanager
def service(local: bool = False) -> Iterator[RunServiceStub]:
    with connect(local=local) as client:
        yield RunServiceStub(client.channel)


def print_entries(screen: Console, run: Run, first: int = 0) -> None:
    for entry in run.transcript[first:]:
        for call in entry.tool_calls:
            screen.print(text(f"  calls {call.name}", "dim"))
        speaker = (
            text(f"{run.scenario.persona.name}: ", "bold cyan")
            if entry.role == ROLE_CUSTOMER
            else text(f"{run.target_id}: ", "bold green")
        )
        if entry.content:
            screen.print(Text.assemble(speaker, text(entry.content)), soft_wrap=True)


def follow(stub: RunServiceStub, screen: Console, run: Run) -> Run:
    """Print the lines that `run` does not have yet as they are said, and return it finished."""
    for latest in stub.WatchRun(WatchRunRequest(id=run.id)):
        restarted = latest.starts > run.starts > 0
        if restarted:
            note("The conversation was cut short, and begins again.")
        print_entries(screen, latest, 0 if restarted else len(run.transcript))
        run = latest
    return run


def result(run: Run) -> Text:
    if not run.verdict:
        return Text()
    return Text.assemble(verdict(run.score), f" {points(run.score.overall_score)}")


def print_outcome(run: Run) -> None:
    if run.voice_turns:
        print_table(
            ("Entry", "Response delay", "Overlap", "Yielded"), map(_timing, run.voice_turns)
        )
    if run.HasField("score"):
        out.print(scorecard(run.score))
    note(f"{run.id} {enum_name(RunStatus, run.status)}{', replayed' if run.replayed else ''}")
    if run.HasField("error"):
        complain(run.error.message)
    if run.error.stage == STAGE_JUDGE:
        note(f"The conversation is kept. Score it with: sparring runs score {run.id}")


def conclude(run: Run, as_json: bool) -> NoReturn:
    """Show a finished run, and exit as a gate would."""
    if as_json:
        print_json(run)
    else:
        print_outcome(run)
    if run.status != RUN_STATUS_COMPLETED:
        raise typer.Exit(ExitCode.UNSCORED)
    raise typer.Exit(ExitCode.PASSED if run.verdict == VERDICT_PASS else ExitCode.GATE_FAILED)


def _timing(turn: VoiceTurn) -> tuple[object, ...]:
    return (
        turn.entry,
        f"{turn.response_delay_seconds:.2f} s" if turn.HasField("response_delay_seconds") else "",
        f"{turn.overlap_seconds:.2f} s",
        ("yes" if turn.yielded else "no") if turn.HasField("yielded") else "",
    )
