"""How many calls may be at the provider at once, and whose turn is next."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from service_kit.models.prompt import Overloaded

LONGEST_PAUSE_SECONDS = 60.0
_DEFAULT_PAUSE_SECONDS = 1.0
_GROWTH_PER_SUCCESS = 0.1
_FORGET_AFTER_SECONDS = 60.0


class Throttle:
    """When the provider pushes back, everyone pauses and the limit halves; successes regrow it.

    Callers queue in lanes. A lane that holds less than its share of the limit never waits for the
    others, so a batch cannot starve a single turn.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._running: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}
        self._cuts = 0
        self._paused_until = -_FORGET_AFTER_SECONDS

    @asynccontextmanager
    async def slot(self, lane: Hashable) -> AsyncIterator[None]:
        admitted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(lane, deque()).append(admitted)
        self._admit()
        try:
            await admitted
            cuts_before = self._cuts
            yield
            self._limit = min(self._most, self._limit + _GROWTH_PER_SUCCESS)
        except Overloaded as refusal:
            # Calls that were in flight together are refused together, and count as one cut.
            if cuts_before == self._cuts:
                self._cuts += 1
                self._limit = max(1, min(self._limit, self._running.total()) / 2)
            self._pause(refusal.retry_after)
            raise
        finally:
            if not admitted.cancelled():
                self._running[lane] -= 1
                if not self._running[lane]:
                    del self._running[lane]
            self._admit()

    def _pause(self, seconds: float | None) -> None:
        if seconds is None or seconds > LONGEST_PAUSE_SECONDS:
            seconds = _DEFAULT_PAUSE_SECONDS  # Nobody will sit out a longer one: they fail instead.
        loop = asyncio.get_running_loop()
        self._paused_until = max(self._paused_until, loop.time() + seconds)
        loop.call_at(self._paused_until + 0.002, self._admit)

    def _admit(self) -> None:
        calm_for = asyncio.get_running_loop().time() - self._paused_until
        if calm_for < 0:
            return
        if calm_for > _FORGET_AFTER_SECONDS:
            self._limit = self._most
        while self._waiting:
            lane = min(self._waiting, key=self._running.__getitem__)
            if self._running.total() + 1 > self._limit and self._running[lane] >= self._share():
                return
            admitted = self._waiting[lane].popleft()
            if not self._waiting[lane]:
                del self._waiting[lane]
            if not admitted.cancelled():
                self._running[lane] += 1
                admitted.set_result(None)

    def _share(self) -> int:
        return max(1, int(self._limit) // len(self._running.keys() | self._waiting.keys()))
