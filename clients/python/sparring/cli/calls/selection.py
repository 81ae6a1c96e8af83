"""Reaching the records, and the options that pick calls out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from sparring.client import connect
from sparring.contract.errors import Invalid, quoted
from sparring.readers.values import as_moment
from sparring.v1.call_service_pb2_grpc import CallServiceStub

CallId = Annotated[str, typer.Argument(metavar="CALL_ID")]
AgentName = Annotated[str, typer.Option(metavar="NAME", help="Only this agent's calls.")]
Labels = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Only calls with this label.")
]
Since = Annotated[
    str, typer.Option(metavar="TIME", help="Calls from this date or time on, in UTC by default.")
]
Before = Annotated[str, typer.Option(metavar="TIME", help="Calls before this date or time.")]


@contextmanager
def call_service(local: bool = False) -> Iterator[CallServiceStub]:
    with connect(local=local, judge_only=True) as client:
        yield CallServiceStub(client.channel)


def filters(agent: str, labels: list[str] | None, since: str, before: str) -> dict[str, Any]:
    """As plain data for `from_dict`."""
    return {
        "agent": agent,
        "labels": pairs(labels or (), "NAME=VALUE"),
        "since": _time(since, "--since"),
        "before": _time(before, "--before"),
    }


def pairs(written: Iterable[str], shape: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in written:
        name, equals, value = each.partition("=")
        if not equals:
            raise Invalid(f"Write {quoted(each)} as {shape}.")
        if name in found:
            raise Invalid(f"{quoted(name)} is given twice.")
        found[name] = value
    return found


def _time(written: str, option: str) -> str | None:
    if (moment := as_moment(written)) is None and written:
        raise Invalid(f"Write {option} like 2027-01-31 or 2027-01-31T09:30Z: {quoted(written)}")
    return moment.isoformat() if moment else None
