"""Calls to the judge that outlast a rate limit or a short outage."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from sparring.contract import errors

T = TypeVar("T")
R = TypeVar("R")

# These would befall every other conversation too, so they end the job.
_OUTAGES = (errors.Unavailable, errors.JudgeUnavailable)
FATAL = (errors.Unauthenticated, errors.Forbidden, errors.ModelUnavailable, *_OUTAGES)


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
