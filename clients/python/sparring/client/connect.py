"""Finds the services that the environment names, or else starts some for the length of a job."""

import asyncio
import getpass
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress

from sparring.client.clients import AsyncClient, Client
from sparring.client.processes import Environment, Holder, new_key, running
from sparring.contract.errors import Invalid

EMBEDDED = {"SPARRING_BACKEND": "embedded"}
_FOR_ONE_USER = {
    "SPARRING_HOST": "127.0.0.1",
    "SPARRING_GRPC_PORT": "0",
    "SPARRING_JUDGE_PORT": "0",
    "SPARRING_HTTP_PORT": "none",
    "SPARRING_JUDGE_HTTP_PORT": "none",
    "SPARRING_METRICS_PORT": "none",
    "SPARRING_JUDGE_METRICS_PORT": "none",
    "SPARRING_TLS_CERT": "",
    "SPARRING_TLS_KEY": "",
    "SPARRING_TRANSIENT": "true",
    "SPARRING_RATE_LIMITS": "false",
    "SPARRING_SHUTDOWN_SECONDS": "1",
}


def remote() -> tuple[str, str] | None:
    """`SPARRING_URL` and `SPARRING_API_KEY`, or None if neither is set."""
    url, key = os.environ.get("SPARRING_URL", ""), os.environ.get("SPARRING_API_KEY", "")
    if bool(url) != bool(key):
        raise Invalid("Set both SPARRING_URL and SPARRING_API_KEY, or neither.")
    return (url, key) if url else None


def local_owner() -> Holder:
    """The person at this machine. They can read the home folder, so they may do anything."""
    name = "owner"
    with suppress(KeyError, OSError):  # A container's user may have no name.
        name = getpass.getuser()
    return {
        "workspace": os.environ.get("SPARRING_WORKSPACE") or "default",
        "name": name,
        "role": "owner",
    }


@contextmanager
def located(
    *, local: bool = False, judge_only: bool = False, environment: Environment | None = None
) -> Iterator[tuple[str, str]]:
    """Yield a URL and a key.

    `local` always starts services, on the embedded models, so that nothing leaves the machine.
    `judge_only` and `environment` apply only to services that are started.
    """
    if not local and (found := remote()):
        yield found
        return
    quiet = {"SPARRING_LOG_LEVEL": os.environ.get("SPARRING_LOG_LEVEL") or "error"}
    settings = {**_FOR_ONE_USER, **quiet, **(EMBEDDED if local else {}), **(environment or {})}
    key = new_key()
    with running(settings, {key: local_owner()}, judge_only=judge_only) as services:
        yield str(services.front.address), key


@contextmanager
def connect(
    *, local: bool = False, judge_only: bool = False, environment: Environment | None = None
) -> Iterator[Client]:
    """A client of the services at `SPARRING_URL`, or of services started for this block."""
    place = located(local=local, judge_only=judge_only, environment=environment)
    with place as (url, key), Client(url, key) as client:
        yield client


@asynccontextmanager
async def connect_async(
    *, local: bool = False, judge_only: bool = False, environment: Environment | None = None
) -> AsyncIterator[AsyncClient]:
    """`connect`, awaited."""
    stack = ExitStack()
    try:
        place = located(local=local, judge_only=judge_only, environment=environment)
        url, key = await asyncio.to_thread(stack.enter_context, place)
        async with AsyncClient(url, key) as client:
            yield client
    finally:
        await asyncio.to_thread(stack.close)
