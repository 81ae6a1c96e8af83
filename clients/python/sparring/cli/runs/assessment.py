"""`human_rep` runs: playing one for the record, and the table of results."""

import re
import sys
from functools import partial
from typing import Annotated

import typer
from rich.console import Console

from sparring.cli.exits import ExitCode
from sparring.cli.output import AsJson, Local, complain, err, note, out, print_json, print_table
from sparring.cli.practice import briefing, persistently, read_line
from sparring.cli.runs import view
from sparring.client import connect
from sparring.contract.errors import Conflict, Invalid
from sparring.v1 import run_service_pb2 as rpc
from sparring.v1.run_pb2 import RUN_MODE_TEXT, TARGET_KIND_HUMAN_REP, Run
from sparring.v1.run_service_pb2_grpc import RunServiceStub
from sparring.v1.workspace_service_pb2 import GetCallerRequest
from sparring.v1.workspace_service_pb2_grpc import WorkspaceServiceStub

_RUN_ID = re.compile(r"run_[0-9a-f]{24}")


def play(
    target: Annotated[
        str, typer.Argument(metavar="ID", help="A scenario to begin, or a run to take up again.")
    ],
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """Play the agent yourself, as a recorded assessment. /quit leaves it for later."""
    screen = err if as_json else out
    with connect(local=local) as client:
        stub = RunServiceStub(client.channel)
        if _RUN_ID.fullmatch(target):
            run = stub.GetRun(rpc.GetRunRequest(id=target))
        else:
            caller = WorkspaceServiceStub(client.channel).GetCaller(GetCallerRequest())
            run = stub.CreateRun(_assessment(target, caller.name))
        if run.target_kind != TARGET_KIND_HUMAN_REP:
            raise Invalid("An agent plays this run. Follow it with `sparring runs watch`.")
        screen.print(briefing(run.scenario))
        note(f"{run.id} is on record: managers can read it. /quit leaves it for later.")
        view.print_entries(screen, run)
        try:
            while not (run.stop_reason or run.HasField("end_time")):
                run = _turn(stub, screen, run)
        except (EOFError, KeyboardInterrupt):
            note(f"Take it up again with: sparring runs play {run.id}{' --local' * local}")
            if as_json:
                print_json(run)
            raise typer.Exit(ExitCode.UNSCORED) from None
        with screen.status("Scoring"):
            run = view.follow(stub, screen, run)
    view.conclude(run, as_json)


def assign(
    scenario: Annotated[str, typer.Argument(help="A preset's or a saved scenario's id.")],
    person: Annotated[str, typer.Argument(help="The name on their key.")],
    local: Local = False,
) -> None:
    """Set up an assessment for someone else to play, and print its id."""
    with view.service(local) as stub:
        print(stub.CreateRun(_assessment(scenario, person)).id)


def assessments(
    person: Annotated[str, typer.Option(help="Only this person.")] = "",
    scenario: Annotated[str, typer.Option(help="Only this scenario.")] = "",
    as_csv: Annotated[bool, typer.Option("--csv", help="Print the table as CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how each person has done on each scenario."""
    request = rpc.ListAssessmentsRequest(person=person, scenario_id=scenario)
    with view.service() as stub:
        if as_csv:
            sys.stdout.buffer.write(stub.ExportAssessments(request).data)
            return
        table = stub.ListAssessments(request)
    if as_json:
        print_json(table)
        return
    rows = (
        (
            *(row.person, row.scenario_id, row.attempts, row.scored, row.passes),
            *(view.result(row.latest), row.latest.id),
        )
        for row in table.assessments
    )
    print_table(("Person", "Scenario", "Attempts", "Scored", "Passes", "Latest", "Run"), rows)


def _assessment(scenario: str, person: str) -> rpc.CreateRunRequest:
    return rpc.CreateRunRequest(
        scenario_id=scenario,
        target_id=person,
        target_kind=TARGET_KIND_HUMAN_REP,
        mode=RUN_MODE_TEXT,
    )


def _turn(stub: RunServiceStub, screen: Console, run: Run) -> Run:
    if run.customer_ended:
        note("The customer is done. Say a last word, or /done.")
    line, seen = read_line(screen, may_leave=True) or "", len(run.transcript)
    turn = rpc.SendRunTurnRequest(id=run.id, content=line, finish=not line, entries_seen=seen)
    try:
        run = persistently(partial(stub.SendRunTurn, turn))
        seen += bool(line)
    except (Conflict, Invalid) as error:
        complain(error.message)
        run = stub.GetRun(rpc.GetRunRequest(id=run.id))
    view.print_entries(screen, run, seen)
    return run
