"""Endpoints on a gRPC port, with health and reflection."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc
from grpc_status import rpc_status

from service_kit.context import Call
from service_kit.serving.capacity import OnBytes
from service_kit.serving.endpoint import Endpoint
from service_kit.serving.garbage import count_received
from service_kit.serving.guard import Guard, new_call
from service_kit.settings import Settings
from sparring.contract.connection import (
    KEEPALIVE_MS,
    MAX_REQUEST_BYTES,
    REQUEST_ID_HEADER,
    host_and_port,
)
from sparring.contract.errors import Invalid, SparringError, Unavailable
from sparring.contract.status import to_status

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
    # Otherwise a second server binds a busy port without a word, and gets half its calls.
    ("grpc.so_reuseport", 0),
)
_HANDLERS: dict[tuple[bool, bool], Any] = {
    (False, False): grpc.unary_unary_rpc_method_handler,
    (False, True): grpc.unary_stream_rpc_method_handler,
    (True, False): grpc.stream_unary_rpc_method_handler,
    (True, True): grpc.stream_stream_rpc_method_handler,
}


class GrpcServer:
    """It takes its port at once, and answers only while `serving`."""

    def __init__(self, settings: Settings) -> None:
        self._server = grpc.aio.server(options=_OPTIONS)
        self._grace = settings.shutdown_seconds
        self.port = _listen(self._server, settings)

    @asynccontextmanager
    async def serving(self, endpoints: Sequence[Endpoint], guard: Guard) -> AsyncIterator[None]:
        """On leaving, refuse new calls and let those in flight finish."""
        services = _handlers(endpoints)
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in services.items()]
        )
        checks: Any = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, self._server)
        for name in services:
            await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
        listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        add_reflection: Any = reflection_pb2_grpc.add_ServerReflectionServicer_to_server
        add_reflection(_Reflection(listed, guard), self._server)

        await self._server.start()
        try:
            yield
        finally:
            await checks.enter_graceful_shutdown()
            await self._server.stop(self._grace)


def _handlers(endpoints: Sequence[Endpoint]) -> dict[str, dict[str, Any]]:
    services: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        method = endpoint.method
        handler = _HANDLERS[method.client_streaming, method.server_streaming]
        handlers = services.setdefault(method.containing_service.full_name, {})
        handlers[method.name] = handler(partial(_handle, endpoint))
    return services


async def _handle(endpoint: Endpoint, body: Any, context: Any) -> bytes | None:
    headers = dict(context.invocation_metadata())
    call = new_call(endpoint.name, headers, context.time_remaining())
    context.set_trailing_metadata([(REQUEST_ID_HEADER, call.request_id)])
    reply = None
    if not endpoint.method.client_streaming:
        count_received(len(body))  # It has arrived whole, even if its key is refused.

    async def read(on_bytes: OnBytes) -> Message | None:
        data = await context.read() if endpoint.method.client_streaming else body
        if data is grpc.aio.EOF:
            return None
        on_bytes(len(data))
        try:
            return endpoint.request_type.FromString(data)
        except DecodeError:
            raise Invalid(f"The request is not a {endpoint.method.input_type.name}.") from None

    async def write(response: Message) -> None:
        nonlocal reply
        if endpoint.method.server_streaming:
            await context.write(response.SerializeToString())
        else:
            reply = response.SerializeToString()

    try:
        await endpoint.serve(call, headers, read, write)
    except SparringError as error:
        await _abort(context, call, error)
    return reply


async def _abort(context: Any, call: Call, error: SparringError) -> None:
    await context.abort_with_status(rpc_status.to_status(to_status(error, call.request_id)))


def _listen(server: grpc.aio.Server, settings: Settings) -> int:
    address = host_and_port(settings.host, settings.grpc_port)
    try:
        if settings.tls_key and settings.tls_cert:
            pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
            return server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        return server.add_insecure_port(address)
    except RuntimeError:
        raise Unavailable(f"Cannot listen on {address}. Is the port in use?") from None


class _Reflection:
    """Reflection for any valid key."""

    def __init__(self, services: Sequence[str], guard: Guard) -> None:
        self._servicer: Any = reflection.aio.ReflectionServicer(services)
        self._keys = guard.keys

    async def ServerReflectionInfo(self, requests: Any, context: Any) -> AsyncIterator[Message]:
        call = new_call("ServerReflectionInfo", dict(context.invocation_metadata()))
        try:
            await self._keys.authenticate(call.authorization)
        except SparringError as error:
            await _abort(context, call, error)
        async for response in self._servicer.ServerReflectionInfo(requests, context):
            yield response
