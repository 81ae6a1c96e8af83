"""A service as a process: read the settings, listen, and drain on SIGTERM."""

import asyncio
import gc
import json
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import pydantic
import structlog
import uvloop

from service_kit.access.keys import Keys
from service_kit.access.ledger import Ledger
from service_kit.access.rates import Rates
from service_kit.access.roles import holder
from service_kit.access.store import open_key_store
from service_kit.logs import configure_logs
from service_kit.serving.endpoint import Endpoint, Service
from service_kit.serving.grpc_server import serve_grpc
from service_kit.serving.guard import Guard
from service_kit.settings import Settings
from service_kit.telemetry import exporting
from sparring.contract.errors import SparringError

if TYPE_CHECKING:
    from starlette.routing import BaseRoute

log = structlog.get_logger()

S = TypeVar("S", bound=Settings)
_CANNOT_START = 2


@dataclass(frozen=True, slots=True)
class App:
    services: Sequence[Service]
    pages: Sequence["BaseRoute"] = ()
    """HTTP routes that are not part of the contract, and need no key."""
    preload: Callable[[], Awaitable[None]] | None = None
    """Loads models in the background, so that the first call need not."""


Build = Callable[[S, Ledger], AbstractAsyncContextManager[App]]


def run(name: str, settings_type: type[S], build: Build[S]) -> None:
    """Serve until told to stop.

    With `--supervised`, the parent sends one line of JSON: `environment` variables to add, and
    `keys` that hold for this process alone. It gets back one line with the
    ports, and the service stops when its input closes, so it cannot outlive the parent.
    """
    gc.disable()  # Until the imports are done: they make much and drop nothing.
    supervised = "--supervised" in sys.argv
    orders = json.loads(sys.stdin.readline() or sys.exit()) if supervised else {}
    os.environ.update(orders.get("environment", {}))
    try:
        settings = settings_type()
        configure_logs(name, settings.log_level)
        uvloop.run(_serve(name, settings, build, orders.get("keys", {}), supervised))
    except pydantic.ValidationError as error:
        _refuse(name, "; ".join(map(_describe, error.errors())))
    except (SparringError, OSError) as error:
        _refuse(name, str(error))


async def _serve(
    name: str, settings: S, build: Build[S], unstored: Mapping[str, Any], supervised: bool
) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)

    async with AsyncExitStack() as stack:
        stack.enter_context(exporting(name, settings))
        store = stack.enter_context(closing(open_key_store(settings)))
        ledger = Ledger(store, name)
        await stack.enter_async_context(ledger.kept())
        keys = Keys(store, {key: holder(**who) for key, who in unstored.items()})
        guard = Guard(keys, Rates(settings), ledger, settings.max_calls)
        app = await stack.enter_async_context(build(settings, ledger))

        # Each port has a stack of its own, so that they can drain at the same time.
        listeners = {kind: AsyncExitStack() for kind in ("grpc", "http")}
        stack.push_async_callback(lambda: asyncio.gather(*(s.aclose() for s in listeners.values())))
        ports = {
            kind: await listeners[kind].enter_async_context(server)
            for kind, server in _servers(app, guard, settings).items()
        }

        if app.preload and not settings.transient:
            stack.callback(asyncio.create_task(_preload(app.preload)).cancel)
        # What start-up made lives for ever, and a call's objects are freed by their counts.
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
        log.info("serving", host=settings.host, **ports)
        if supervised:
            ready = {"host": settings.host, "tls": bool(settings.tls_cert), **ports}
            print(json.dumps(ready), flush=True)
            threading.Thread(target=_stop_with_parent, daemon=True).start()
        await stop.wait()
        log.info("draining")


def _servers(
    app: App, guard: Guard, settings: Settings
) -> dict[str, AbstractAsyncContextManager[int]]:
    endpoints = [
        Endpoint(service, method, guard)
        for service in app.services
        for method in service.descriptor.methods
    ]
    servers: dict[str, AbstractAsyncContextManager[int]] = {
        "grpc": serve_grpc(endpoints, guard, settings)
    }
    if settings.http_port is not None:
        # A service started for one command has no HTTP port, and starts sooner without these.
        from service_kit.serving.gateway import gateway
        from service_kit.serving.http_server import serve_http

        servers["http"] = serve_http(gateway(endpoints, app.pages), settings.http_port, settings)
    return servers


async def _preload(load: Callable[[], Awaitable[None]]) -> None:
    try:
        await load()
        log.info("models loaded")
    except SparringError as error:
        log.error("models not loaded", why=error.message)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _describe(mistake: Mapping[str, Any]) -> str:
    message = str(mistake["msg"]).removeprefix("Value error, ")
    if not mistake["loc"]:
        return message
    name = str(mistake["loc"][0])
    return f"{name if name.isupper() else 'SPARRING_' + name.upper()}: {message}"


def _refuse(name: str, reason: str) -> None:
    print(f"The {name} cannot start: {reason}", file=sys.stderr)
    sys.exit(_CANNOT_START)
