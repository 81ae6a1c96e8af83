"""An ASGI app on an HTTP port, in the event loop that serves gRPC."""

import asyncio
import math
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.types import ASGIApp

from service_kit.settings import Settings
from sparring.contract.errors import Unavailable

_BACKLOG = 2048


@asynccontextmanager
async def serve_http(app: ASGIApp, port: int, settings: Settings) -> AsyncIterator[int]:
    """Yield the port. On leaving, refuse new calls and let those in flight finish."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {settings.host}:{port}: {error.strerror}.") from None

    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        backlog=_BACKLOG,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        timeout_graceful_shutdown=math.ceil(settings.shutdown_seconds),
    )
    config.load()
    # These are the steps of `Server.serve`, which would also take over the process's signals.
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listener])
    ticking = asyncio.create_task(server.main_loop())
    try:
        yield listener.getsockname()[1]
    finally:
        ticking.cancel()
        await server.shutdown([listener])
