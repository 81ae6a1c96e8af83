"""The call being served, for code far beneath it: logs, model calls and calls to the judge."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from sparring.v1.workspace_service_pb2 import Caller


@dataclass(slots=True)
class Call:
    request_id: str
    method: str
    caller: Caller = field(default_factory=Caller)
    deadline: float | None = None
    """On the monotonic clock."""
    authorization: str = field(default="", repr=False)

    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(0, self.deadline - time.monotonic())


_OUTSIDE_ANY_CALL = Call(request_id="", method="")
_current = ContextVar("call", default=_OUTSIDE_ANY_CALL)


def current_call() -> Call:
    return _current.get()


@contextmanager
def within(call: Call) -> Iterator[None]:
    token = _current.set(call)
    try:
        yield
    finally:
        _current.reset(token)
