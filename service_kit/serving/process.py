"""A service as a process: read the settings, listen, and drain on SIGTERM."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import pydantic
import structlog
import uvloop

from service_kit.access.keys import Keys
from service_kit.access.ledger import Ledger
from service_kit.access.rates import Rates
from service_kit.access.store import open_key_store
from service_kit.logs import configure_logs
from service_kit.serving.endpoint import Endpoint, Service
from service_kit.serving.garbage import start_collecting
from service_kit.serving.grpc_server import GrpcServer
from service_kit.serving.guard import Guard
from service_kit.serving.supervisor import Supervisor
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
    """Serve until told to stop."""
    gc.disable()  # Start-up makes much and drops nothing.
    supervisor = Supervisor()
    try:
        settings = settings_type()
        configure_logs(name, settings.log_level)
        uvloop.run(_serve(name, settings, build, supervisor))
    except pydantic.ValidationError as error:
        _refuse(name, "; ".join(map(_describe, error.errors())))
    except (SparringError, OSError) as error:
        _refuse(name, str(error))


async def _serve(name: str, settings: S, build: Build[S], supervisor: Supervisor) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)

    async with AsyncExitStack() as stack:
        stack.enter_context(exporting(name, settings))
        store = stack.enter_context(closing(open_key_store(settings)))
        ledger = Ledger(store, name)
        await stack.enter_async_context(ledger.kept())
        guard = Guard(Keys(store, supervisor.keys), Rates(settings), ledger, settings.max_calls)

        # Told the judge's port this early, a supervisor can start the simulator alongside it.
        grpc = GrpcServer(settings)
        supervisor.tell(host=settings.host, tls=bool(settings.tls_cert), grpc=grpc.port)
        app = await stack.enter_async_context(build(settings, ledger))
        http_port = await stack.enter_async_context(_answering(app, grpc, guard, settings))
        if app.preload and not settings.transient:
            stack.callback(asyncio.create_task(_preload(app.preload)).cancel)

        start_collecting()
        log.info("serving", host=settings.host, grpc=grpc.port, http=http_port)
        supervisor.tell(http=http_port, serving=True)
        await stop.wait()
        log.info("draining")


@asynccontextmanager
async def _answering(
    app: App, grpc: GrpcServer, guard: Guard, settings: Settings
) -> AsyncIterator[int | None]:
    """Yield the HTTP port, if there is one. On leaving, both ports drain at the same time."""
    endpoints = [
        Endpoint(service, method, guard)
        for service in app.services
        for method in service.descriptor.methods
    ]
    on_grpc, on_http, http_port = AsyncExitStack(), AsyncExitStack(), None
    try:
        await on_grpc.enter_async_context(grpc.serving(endpoints, guard))
        if settings.http_port is not None:
            # A service started for one command has no HTTP port, and starts sooner without these.
            from service_kit.serving.gateway import gateway
            from service_kit.serving.http_server import serve_http

            server = serve_http(gateway(endpoints, app.pages), settings.http_port, settings)
            http_port = await on_http.enter_async_context(server)
        yield http_port
    finally:
        await asyncio.gather(on_grpc.aclose(), on_http.aclose())


async def _preload(load: Callable[[], Awaitable[None]]) -> None:
    try:
        await load()
        log.info("models loaded")
    except SparringError as error:
        log.error("models not loaded", why=error.message)


def _describe(mistake: Mapping[str, Any]) -> str:
    message = str(mistake["msg"]).removeprefix("Value error, ")
    if not mistake["loc"]:
        return message
    name = str(mistake["loc"][0])
    return f"{name if name.isupper() else 'SPARRING_' + name.upper()}: {message}"


def _refuse(name: str, reason: str) -> None:
    print(f"The {name} cannot start: {reason}", file=sys.stderr)
    sys.exit(_CANNOT_START)
