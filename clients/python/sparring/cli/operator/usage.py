"""`sparring usage`."""

from typing import Annotated

import typer

from sparring.cli.output import AsJson, cost, print_json, print_table
from sparring.client import Client
from sparring.client.connect import remote
from sparring.v1.workspace_service_pb2 import GetUsageRequest, GetUsageResponse, Spend
from sparring.v1.workspace_service_pb2_grpc import WorkspaceServiceStub

_HEADERS = (
    "Workspace",
    "Service",
    "Model",
    "Calls",
    "Input",
    "Cache read",
    "Cache write",
    "Output",
    "Cost",
)


def usage(
    days: Annotated[
        int, typer.Option(min=0, max=36500, help="Only the last so many days (UTC). 0 is all time.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Show model spend: your workspace's at SPARRING_URL, or else every workspace's here."""
    if found := remote():
        with Client(*found) as client:
            response = WorkspaceServiceStub(client.channel).GetUsage(GetUsageRequest(days=days))
    else:
        response = _of_every_workspace(days)
    if as_json:
        print_json(response)
    else:
        print_table(_HEADERS, map(_row, response.spend))


def _of_every_workspace(days: int) -> GetUsageResponse:
    # Imported here, since the remote form works with the client alone.
    from service_kit.access.ledger import totals
    from sparring.cli.operator.store import key_store

    with key_store() as store, store.transaction(writes=False) as connection:
        return totals(connection, None, days)


def _row(spend: Spend) -> list[str]:
    tokens = (
        spend.input_tokens,
        spend.cache_read_tokens,
        spend.cache_write_tokens,
        spend.output_tokens,
    )
    return [
        spend.workspace,
        spend.service,
        spend.model,
        *(f"{count:,}" for count in (spend.model_calls, *tokens)),
        cost(spend.cost_cents if spend.HasField("cost_cents") else None),
    ]
