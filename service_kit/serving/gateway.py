"""Endpoints as HTTP and JSON, on the routes that their protos give them."""

import asyncio
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from google.api import annotations_pb2, httpbody_pb2
from google.protobuf.message import Message
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from service_kit.serving.capacity import OnBytes
from service_kit.serving.endpoint import Endpoint
from service_kit.serving.guard import new_call
from service_kit.serving.http_requests import read_message
from sparring.contract.connection import REQUEST_ID_HEADER
from sparring.contract.errors import NotFound, SparringError, Unauthenticated
from sparring.contract.to_json import to_json

_LINES = "application/x-ndjson"
_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


def gateway(endpoints: Sequence[Endpoint], pages: Sequence[BaseRoute]) -> Starlette:
    routes = [route for endpoint in endpoints for route in _routes(endpoint)]
    # `/runs/{id}` would also match `/runs/7:watch` and `/runs/export`, so those go first.
    routes.sort(key=lambda route: route.path.endswith("}"))
    return Starlette(
        routes=[*routes, Route("/healthz", _healthy), *pages],
        exception_handlers={HTTPException: _no_route},
    )


def _routes(endpoint: Endpoint) -> Iterator[Route]:
    options: Any = endpoint.method.GetOptions()
    first = options.Extensions[annotations_pb2.http]
    for rule in (first, *first.additional_bindings):
        if verb := rule.WhichOneof("pattern"):
            path = getattr(rule, verb).replace("=**}", ":path}")
            yield Route(path, _Handler(endpoint, rule.body), methods=[verb.upper()])


async def _healthy(_request: Request) -> Response:
    return JSONResponse({"status": "serving"})


async def _no_route(request: Request, error: Any) -> Response:
    missing = NotFound(f"There is no route for {request.method} {request.url.path}.")
    return JSONResponse(_error_body(missing), error.status_code, error.headers)


def _error_body(error: SparringError) -> dict[str, Any]:
    details: list[dict[str, Any]] = [
        {"field": bad.field, "description": bad.description} for bad in error.violations
    ]
    if error.retry_after is not None:
        details.append({"retryAfterSeconds": round(error.retry_after, 3)})
    return {"error": {"code": error.reason, "message": error.message, "details": details}}


class _Handler:
    def __init__(self, endpoint: Endpoint, body_field: str) -> None:
        self._endpoint = endpoint
        self._body_field = body_field

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        call = new_call(self._endpoint.name, request.headers)
        reply = _Reply(scope, receive, send, call.request_id)
        watchers: list[asyncio.Task[None]] = []

        async def hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            serving.cancel()

        async def read(on_bytes: OnBytes) -> Message:
            try:
                kind = self._endpoint.request_type
                message = await read_message(request, kind, self._body_field, on_bytes)
            except ClientDisconnect:
                raise asyncio.CancelledError from None
            # Unlike gRPC, an ASGI server lets a handler run on after its client has gone.
            watchers.append(asyncio.create_task(hang_up()))
            return message

        write = reply.stream if self._endpoint.method.server_streaming else reply.keep
        serving = asyncio.create_task(self._endpoint.serve(call, request.headers, read, write))
        error = None
        try:
            with suppress(asyncio.CancelledError):
                await serving
        except SparringError as failure:
            error = failure
        finally:
            for watcher in watchers:
                watcher.cancel()
        if not serving.cancelled():
            await reply.finish(error)


class _Reply:
    """A stream is one JSON object a line. Its status waits for the first, so it can be an error's.

    A `google.api.HttpBody` is sent as the bytes that it holds.
    """

    def __init__(self, scope: Scope, receive: Receive, send: Send, request_id: str) -> None:
        self._asgi = (scope, receive, send)
        self._send = send
        self._headers = _HEADERS | {REQUEST_ID_HEADER: request_id}
        self._whole = (b"", _LINES)
        self._streaming = ""

    async def keep(self, message: Message) -> None:
        self._whole = _encode(message, "application/json")

    async def stream(self, message: Message) -> None:
        data, content_type = _encode(message, _LINES)
        if not self._streaming:
            self._streaming = content_type
            named = self._headers | {"content-type": content_type}
            headers = [(name.encode(), value.encode()) for name, value in named.items()]
            await self._send({"type": "http.response.start", "status": 200, "headers": headers})
        await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def finish(self, error: SparringError | None) -> None:
        if not self._streaming:
            await self._response(error)(*self._asgi)
        elif error is None:
            await self._send({"type": "http.response.body"})
        elif self._streaming == _LINES:
            line = json.dumps(_error_body(error)) + "\n"
            await self._send({"type": "http.response.body", "body": line.encode()})
        # Raw bytes have no place for an error. Left unfinished, they cannot pass for a whole file.

    def _response(self, error: SparringError | None) -> Response:
        if error is None:
            data, content_type = self._whole
            return Response(data, 200, self._headers, content_type)
        response = JSONResponse(_error_body(error), error.http_status, self._headers)
        if error.retry_after is not None:
            response.headers["retry-after"] = str(math.ceil(error.retry_after))
        if isinstance(error, Unauthenticated):
            response.headers["www-authenticate"] = "Bearer"
        return response


def _encode(message: Message, json_type: str) -> tuple[bytes, str]:
    if isinstance(message, httpbody_pb2.HttpBody):
        return message.data, message.content_type
    return (to_json(message) + "\n").encode(), json_type
