"""`sparring runs scenarios`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sparring.cli.output import AsJson, note, print_json, print_table
from sparring.client import connect
from sparring.contract.documents import load
from sparring.v1 import scenario_service_pb2 as rpc
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.scenario_service_pb2_grpc import ScenarioServiceStub

ScenarioId = Annotated[str, typer.Argument(metavar="ID")]

scenarios = typer.Typer(help="The workspace's own scenarios, for runs and suites.")


@scenarios.command()
def save(file: Annotated[Path, typer.Argument(help="A scenario, in YAML or JSON.")]) -> None:
    """Save a scenario, in place of any that has its id."""
    request = rpc.SaveScenarioRequest(scenario=load(file, Scenario))
    with _service() as stub:
        note(f"Saved {stub.SaveScenario(request).id}.")


@scenarios.command("list")
def list_scenarios(as_json: AsJson = False) -> None:
    """List the saved scenarios."""
    with _service() as stub:
        found = stub.ListSavedScenarios(rpc.ListSavedScenariosRequest())
        while token := found.next_page_token:
            found.next_page_token = ""
            found.MergeFrom(
                stub.ListSavedScenarios(rpc.ListSavedScenariosRequest(page_token=token))
            )
    if as_json:
        print_json(found)
    else:
        print_table(("Id", "Title"), ((each.id, each.title) for each in found.scenarios))


@scenarios.command()
def show(scenario_id: ScenarioId) -> None:
    """Print a saved scenario as JSON, which `save` reads."""
    with _service() as stub:
        print_json(stub.GetSavedScenario(rpc.GetSavedScenarioRequest(id=scenario_id)))


@scenarios.command()
def delete(scenario_id: ScenarioId) -> None:
    """Remove a saved scenario. Its runs stay."""
    with _service() as stub:
        stub.DeleteSavedScenario(rpc.DeleteSavedScenarioRequest(id=scenario_id))
    note("Deleted.")


@contextmanager
def _service() -> Iterator[ScenarioServiceStub]:
    with connect() as client:
        yield ScenarioServiceStub(client.channel)
