"""Work in the background has no caller to report an outage to, so it waits one out."""

import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from sparring.contract.errors import JudgeUnavailable, RateLimited, Unavailable

T = TypeVar("T")


async def patiently(work: Callable[[], Awaitable[T]], seconds: float = math.inf) -> T:
    async def attempt() -> T:
        return await work()

    retrying = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception_type((Unavailable, JudgeUnavailable, RateLimited)),
        wait=tenacity.wait_random_exponential(multiplier=0.25, max=5),
        stop=tenacity.stop_after_delay(seconds),
        reraise=True,
    )
    return await retrying(attempt)
