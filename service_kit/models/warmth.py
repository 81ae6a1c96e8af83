"""Calls that share a long prefix let one of them go first, to write it to the provider's cache.

A prefix can be read only once the answer that wrote it has begun. Without this, a batch that is
sent all at once pays to write the same policy a hundred times.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service_kit.models.prompt import Prompt

_WORTH_A_WAIT_CHARACTERS = 8000
_HEAD_START_SECONDS = 3.0
_WARM_SECONDS = 280.0


class Warmth:
    def __init__(self) -> None:
        """It remembers hashes of prefixes, never their text."""
        self._first_calls: dict[int, tuple[float, asyncio.Event]] = {}

    @asynccontextmanager
    async def of(self, prompt: Prompt) -> AsyncIterator[None]:
        if (prefix := _long_prefix(prompt)) is None:
            yield
            return
        now = time.monotonic()
        self._forget_before(now - _WARM_SECONDS)
        _, written = self._first_calls.pop(prefix, (now, None))
        is_first, written = written is None, written or asyncio.Event()
        self._first_calls[prefix] = (now, written)
        if is_first:
            asyncio.get_running_loop().call_later(_HEAD_START_SECONDS, written.set)
        else:
            await written.wait()
        try:
            yield
        finally:
            written.set()

    def _forget_before(self, moment: float) -> None:
        """The dictionary is in order of last use."""
        while self._first_calls:
            oldest, (used, _) = next(iter(self._first_calls.items()))
            if used >= moment:
                return
            del self._first_calls[oldest]


def _long_prefix(prompt: Prompt) -> int | None:
    length = 0
    for count, part in enumerate(prompt.system, 1):
        if (length := length + len(part)) >= _WORTH_A_WAIT_CHARACTERS:
            return hash((prompt.model, *prompt.system[:count]))
    return None
