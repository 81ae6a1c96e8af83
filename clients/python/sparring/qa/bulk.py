"""Many calls to the judge: a few at a time, in order, in flat memory."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from typing import TypeVar

import tenacity

from sparring.contract import errors

T = TypeVar("T")
R = TypeVar("R")

# These would befall every other conversation too, so they end the job.
_OUTAGES = (errors.Unavailable, errors.JudgeUnavailable)
FATAL = (errors.Unauthenticated, errors.Forbidden, errors.ModelUnavailable, *_OUTAGES)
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


def _asked_for(state: tenacity.RetryCallState) -> float:
    return getattr(state.outcome and state.outcome.exception(), "retry_after", None) or 1


_through_limits = tenacity.retry(
    retry=tenacity.retry_if_exception_type(errors.RateLimited),
    wait=lambda state: _asked_for(state) + tenacity.wait_random(0, 0.5)(state),
)
_through_outages = tenacity.retry(
    retry=tenacity.retry_if_exception_type(_OUTAGES),
    wait=tenacity.wait_exponential(),
    stop=tenacity.stop_after_attempt(5),
    reraise=True,
)


@_through_outages
@_through_limits
async def patiently(rpc: Callable[[T], Awaitable[R]], request: T) -> R:
    """Wait out a rate limit however long it lasts, and an outage for 15 seconds."""
    return await rpc(request)


@_through_outages
@_through_limits
def waiting(rpc: Callable[[T], R], request: T) -> R:
    """`patiently`, for a blocking stub."""
    return rpc(request)
