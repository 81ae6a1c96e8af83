"""The one thread that runs this process's models, so that the event loop stays free."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# One job already uses every core, so a second thread would only slow both.
_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-model")
_abandoned: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("abandoned")


async def in_worker(job: Callable[[], T]) -> T:
    """Run `job` in its turn. Cancelling the caller stops it at its next `checkpoint`."""
    abandoned = threading.Event()
    context = contextvars.copy_context()
    context.run(_abandoned.set, abandoned)
    try:
        return await asyncio.wrap_future(_thread.submit(context.run, job))
    finally:
        abandoned.set()


def checkpoint() -> None:
    """End the current job if nobody waits for it any more."""
    abandoned = _abandoned.get(None)
    if abandoned and abandoned.is_set():
        raise CancelledError
