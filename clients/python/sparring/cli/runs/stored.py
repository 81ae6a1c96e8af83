"""Starting, reading and ending runs."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from sparring.cli.output import AsJson, Local, err, note, out, print_json, print_table
from sparring.cli.runs import view
from sparring.cli.runs.view import RunId, service
from sparring.client.connect import remote
from sparring.contract.errors import Conflict, Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.text_files import read_text
from sparring.contract.to_json import enum_name, to_json
from sparring.v1 import run_service_pb2 as rpc
from sparring.v1.run_pb2 import TARGET_KIND_HUMAN_REP, Run, RunMode, RunStatus


def start(
    scenario: Annotated[str, typer.Argument(help="A preset's or a saved scenario's id.")],
    agent: Annotated[str, typer.Option(help="A registered agent's id.")],
    kind: Annotated[str, typer.Option(help="flow, voice_agent or workflow.")] = "flow",
    mode: Annotated[str, typer.Option(help="text or voice.")] = "text",
    prompt: Annotated[Path | None, typer.Option(help="A file with this run's prompt.")] = None,
    agent_model: Annotated[str, typer.Option(help="This run's model for the agent.")] = "",
    proxy_model: Annotated[str, typer.Option(help="The model that plays the customer.")] = "",
    tts_provider: Annotated[str, typer.Option(help="What speaks the customer's lines.")] = "",
    agent_opens: Annotated[
        bool | None, typer.Option("--agent-opens/--customer-opens", help="Who speaks first.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.")] = None,
    request_id: Annotated[str, typer.Option(help="Sent again, it gives the same run.")] = "",
    wait: Annotated[
        bool, typer.Option("--wait", help="Follow it to its end. Always so without SPARRING_URL.")
    ] = False,
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """Play a scenario against an agent, and keep the call."""
    fields = {
        "scenario_id": scenario,
        "target_id": agent,
        "target_kind": kind,
        "mode": mode,
        "agent_prompt": prompt and read_text(prompt),
        "agent_model": agent_model,
        "proxy_model": proxy_model,
        "tts_provider": tts_provider,
        "agent_opens": agent_opens,
        "seed": seed,
        "request_id": request_id,
    }
    request = from_dict(fields, rpc.CreateRunRequest)
    if request.target_kind == TARGET_KIND_HUMAN_REP:
        raise Invalid("A person's run is started with `sparring runs play` or `runs assign`.")
    ends_with_command = local or not remote()
    with service(local) as stub:
        run = stub.CreateRun(request)
        if not (wait or ends_with_command):
            print(to_json(run, indent=2) if as_json else run.id)
            return
        try:
            run = view.follow(stub, err if as_json else out, Run(id=run.id))
        except KeyboardInterrupt:
            if ends_with_command:
                with suppress(Conflict):
                    stub.CancelRun(rpc.CancelRunRequest(id=run.id))
            else:
                note(f"It goes on. Follow it with: sparring runs watch {run.id}")
            raise
    view.conclude(run, as_json)


def list_runs(
    status: Annotated[str | None, typer.Option(help="Such as running or failed.")] = None,
    scenario: Annotated[str, typer.Option(help="A scenario's id.")] = "",
    target: Annotated[str, typer.Option(help="An agent's id, or a person's name.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=200, help="How many to list.")] = 50,
    after: Annotated[str, typer.Option(metavar="RUN", help="List those older than this.")] = "",
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    filters = {"status": status, "scenario_id": scenario, "target_id": target}
    request = from_dict(filters | {"page_size": limit, "page_token": after}, rpc.ListRunsRequest)
    with service() as stub:
        page = stub.ListRuns(request)
    if as_json:
        print_json(page)
        return
    headers = ("Id", "Created (UTC)", "Scenario", "Target", "Mode", "Status", "Result")
    print_table(headers, map(_row, page.runs))
    if page.next_page_token:
        note(f"There are more: add --after {page.next_page_token}")


def show(run_id: RunId, as_json: AsJson = False) -> None:
    """Show a run's transcript and scorecard."""
    with service() as stub:
        run = stub.GetRun(rpc.GetRunRequest(id=run_id))
    if as_json:
        print_json(run)
    else:
        view.print_entries(out, run)
        view.print_outcome(run)


def watch(run_id: RunId, as_json: AsJson = False) -> None:
    """Follow a run to its end."""
    with service() as stub:
        if not (remote() or stub.GetRun(rpc.GetRunRequest(id=run_id)).HasField("end_time")):
            note("If whatever was playing this run has stopped, `sparring serve` takes it up.")
        run = view.follow(stub, err if as_json else out, Run(id=run_id))
    view.conclude(run, as_json)


def cancel(run_id: RunId, as_json: AsJson = False) -> None:
    """Stop a run, and keep what was said."""
    with service() as stub:
        run = stub.CancelRun(rpc.CancelRunRequest(id=run_id))
    if as_json:
        print_json(run)
    else:
        note("Cancelled.")


def score(run_id: RunId, local: Local = False, as_json: AsJson = False) -> None:
    """Score a run that the judge failed on."""
    with service(local) as stub, err.status("Scoring"):
        run = stub.ScoreRun(rpc.ScoreRunRequest(id=run_id, wait=True))
    view.conclude(run, as_json)


def delete(run_id: RunId) -> None:
    """Remove a run's text, audio and recorded replies."""
    with service() as stub:
        stub.DeleteRun(rpc.DeleteRunRequest(id=run_id))
    note("Deleted.")


def audio(run_id: RunId, file: Annotated[Path, typer.Argument(help="A new WAV file.")]) -> None:
    """Save a voice run's recording: the customer on the left, the agent on the right."""
    if file.exists():
        raise Invalid(f"{file}: is there already")
    try:
        # A download that breaks off must not pass for the whole call.
        with service() as stub, TemporaryDirectory(dir=file.parent) as scratch:
            with (partial := Path(scratch, file.name)).open("wb") as wav:
                pieces = stub.GetRunAudio(rpc.GetRunAudioRequest(id=run_id))
                wav.writelines(piece.data for piece in pieces)
            partial.rename(file)
    except OSError as error:
        raise Invalid(f"{file}: {error.strerror}") from None


def _row(run: Run) -> tuple[object, ...]:
    return (
        *(run.id, f"{run.create_time.ToDatetime():%Y-%m-%d %H:%M}", run.scenario_id, run.target_id),
        *(enum_name(RunMode, run.mode), enum_name(RunStatus, run.status), view.result(run)),
    )
