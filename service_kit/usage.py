"""Counting what model calls consume.

A back end calls `charge` for every billed call, usable or not. Whoever wants a total opens a
`tally` around the work, so usage is never passed up by hand or lost with an error.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sparring.v1.usage_pb2 import Usage

COUNTS = ("model_calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")

Meter = Callable[[str, Usage], None]
_meters: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())


def charge(model: str, usage: Usage) -> None:
    for meter in _meters.get():
        meter(model, usage)


@contextmanager
def metered(meter: Meter) -> Iterator[None]:
    """Show `meter` every charge made inside, by this task or those it starts."""
    token = _meters.set((*_meters.get(), meter))
    try:
        yield
    finally:
        _meters.reset(token)


@contextmanager
def tally() -> Iterator[Usage]:
    total = Usage(cost_cents=0)
    with metered(lambda _model, usage: add(total, usage)):
        yield total


def add(total: Usage, usage: Usage) -> None:
    """Add to a total. One unknown price makes the whole cost unknown."""
    for count in COUNTS:
        setattr(total, count, getattr(total, count) + getattr(usage, count))
    if total.unpriced or usage.unpriced:
        total.unpriced = True
        total.ClearField("cost_cents")
    else:
        total.cost_cents += usage.cost_cents
