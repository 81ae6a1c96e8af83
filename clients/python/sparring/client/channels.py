"""Channels for the generated stubs that send the key and raise `SparringError`s."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial, partialmethod
from typing import Any

import grpc

from sparring.contract.connection import Address
from sparring.contract.errors import Invalid, Unavailable
from sparring.contract.status import from_rpc_error


class _KeyedChannel:
    def __init__(self, address: Address, key: str, channel: Any) -> None:
        if not (key.isascii() and key.strip().isprintable()):
            raise Invalid("The API key holds characters that no key has.")
        self._address = address
        self._authorization = ("authorization", f"Bearer {key.strip()}")
        self._channel = channel
        self.close = channel.close

    def _method(self, kind: str, wrapper: str, *args: Any, **kwargs: Any) -> Callable[..., Any]:
        rpc = getattr(self._channel, kind)(*args, **kwargs)

        def start(request: Any, *, metadata: Any = (), **options: Any) -> Any:
            keyed = partial(rpc, request, metadata=(self._authorization, *metadata), **options)
            return getattr(self, wrapper)(keyed)

        return start

    unary_unary = partialmethod(_method, "unary_unary", "_single")
    unary_stream = partialmethod(_method, "unary_stream", "_stream")
    stream_stream = partialmethod(_method, "stream_stream", "_stream")

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as failure:
            error = from_rpc_error(failure)
            if isinstance(error, Unavailable) and not failure.trailing_metadata():
                where = f"Nothing answers gRPC at {self._address}"
                error = Unavailable(f"{where}. Is Sparring up, and is that its gRPC port?")
            raise error from failure


class SyncChannel(_KeyedChannel):
    def __init__(self, address: Address, key: str) -> None:
        super().__init__(address, key, address.channel())

    def _single(self, start: Callable[[], Any]) -> Any:
        with self._translating():
            return start()

    def _stream(self, start: Callable[[], Any]) -> Iterator[Any]:
        call = start()
        try:
            with self._translating():
                yield from call
        finally:
            call.cancel()


class AsyncChannel(_KeyedChannel):
    def __init__(self, address: Address, key: str) -> None:
        super().__init__(address, key, address.async_channel())

    async def _single(self, start: Callable[[], Any]) -> Any:
        with self._translating():
            return await start()

    async def _stream(self, start: Callable[[], Any]) -> AsyncIterator[Any]:
        call = start()
        try:
            with self._translating():
                async for response in call:
                    yield response
        finally:
            call.cancel()
