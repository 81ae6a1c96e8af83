"""One method of the contract, joined to the code that serves it.

A service is a plain class. For `rpc StreamTurn` it has `stream_turn(request)`, which returns the
response or yields several, and raises a `SparringError`. It knows nothing of gRPC or HTTP.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from service_kit.access.roles import SCOPES
from service_kit.context import Call
from service_kit.serving.capacity import OnBytes
from service_kit.serving.garbage import count_received
from service_kit.serving.guard import Guard
from sparring.contract.errors import DeadlineExceeded, Invalid
from sparring.contract.validation import validate
from sparring.v1.access_pb2 import access

Read = Callable[[OnBytes], Awaitable[Message | None]]
"""Gives the next request, or None at the end of a stream. It tells of bytes before parsing them."""
Write = Callable[[Message], Awaitable[None]]

_ARRIVAL_SECONDS = 120.0


@dataclass(frozen=True, slots=True)
class Service:
    descriptor: ServiceDescriptor
    implementation: object
    relayed: bool = False
    """Another process serves it, and counts its calls against the rate limits."""

    @classmethod
    def of(cls, contract: ModuleType, implementation: object) -> Self:
        """`contract` is the generated module of an `x_service.proto`."""
        (descriptor,) = contract.DESCRIPTOR.services_by_name.values()
        return cls(descriptor, implementation)


def handler_name(method: MethodDescriptor) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower()


class Endpoint:
    def __init__(self, service: Service, method: MethodDescriptor, guard: Guard) -> None:
        self.method = method
        self.name = f"{service.descriptor.name}.{method.name}"
        self.request_type = GetMessageClass(method.input_type)
        self._handler: Any = getattr(service.implementation, handler_name(method))
        self._guard = guard
        self._relayed = service.relayed
        options: Any = method.GetOptions()
        self._access = options.Extensions[access]
        if self._access.scope not in {"", *SCOPES} or not self._access.bucket:
            raise TypeError(f"{self.name} needs an (access) option with a known scope and a bucket")

    async def serve(self, call: Call, headers: Mapping[str, str], read: Read, write: Write) -> None:
        with self._guard.watching(call, headers), self._guard.capacity.place() as hold:
            await self._guard.authorize(call, self._access.scope, headers)
            first = await _first(read, hold)
            if not self._relayed:
                await self._guard.rates.count(self._access.bucket, call.caller.workspace)

            request = _requests(first, read) if self.method.client_streaming else first
            if not self.method.server_streaming:
                await write(await self._handler(request))
                return
            async with aclosing(self._handler(request)) as responses:
                async for response in responses:
                    await write(response)


async def _first(read: Read, hold: OnBytes) -> Message:
    """A request that stalls would hold one of the service's places for ever."""
    try:
        async with asyncio.timeout(_ARRIVAL_SECONDS):
            first = await read(hold)
    except TimeoutError:
        raise DeadlineExceeded(f"The request did not arrive in {_ARRIVAL_SECONDS:g} s.") from None
    if first is None:
        raise Invalid("The stream ended before its first message.")
    validate(first)
    return first


async def _requests(first: Message, read: Read) -> AsyncIterator[Message]:
    """The later ones are taken one at a time, so they need no room kept for them."""
    yield first
    while (request := await read(count_received)) is not None:
        validate(request)
        yield request
