"""Many calls to the judge: a few at a time, in order, in flat memory."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# How far the rest may run ahead of one slow conversation, as a multiple of the concurrency.
_LEAD = 8


async def in_order(
    work: Callable[[T], Awaitable[R]], items: Iterable[T], concurrency: int
) -> AsyncGenerator[R, None]:
    """Yield `work(item)` for each item. An item is read only when there is room to start it."""
    room = asyncio.Semaphore(concurrency)
    started: deque[asyncio.Future[R]] = deque()
    try:
        for item in items:
            await room.acquire()
            started.append(asyncio.ensure_future(work(item)))
            started[-1].add_done_callback(lambda _: room.release())
            while started and (started[0].done() or len(started) >= concurrency * _LEAD):
                yield await started.popleft()
        while started:
            yield await started.popleft()
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)
