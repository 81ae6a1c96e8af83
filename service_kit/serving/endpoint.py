"""One method of the contract, joined to the code that serves it.

A service is a plain class. For `rpc StreamTurn` it has `stream_turn(request)`, which returns the
response or yields several, and raises a `SparringError`. It knows nothing of gRPC or HTTP.
"""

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
from service_kit.serving.guard import Guard
from sparring.contract.errors import Invalid
from sparring.contract.validation import validate
from sparring.v1.access_pb2 import access

Read = Callable[[], Awaitable[Message | None]]
Write = Callable[[Message], Awaitable[None]]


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
        """`read` gives the next request, or None at the end of a stream of them."""
        with self._guard.watching(call, headers):
            await self._guard.authorize(call, self._access.scope, headers)
            if (first := await read()) is None:
                raise Invalid("The stream ended before its first message.")
            validate(first)
            if not self._relayed:
                await self._guard.rates.count(self._access.bucket, call.caller.workspace)

            request = _requests(first, read) if self.method.client_streaming else first
            if not self.method.server_streaming:
                await write(await self._handler(request))
                return
            async with aclosing(self._handler(request)) as responses:
                async for response in responses:
                    await write(response)


async def _requests(first: Message, read: Read) -> AsyncIterator[Message]:
    yield first
    while (request := await read()) is not None:
        validate(request)
        yield request
