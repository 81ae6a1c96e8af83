"""How many calls may be at the provider at once, and whose turn is next."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from service_kit.models.prompt import Overloaded
from sparring.contract.errors import ModelFailed

LONGEST_PAUSE_SECONDS = 60.0
_DEFAULT_PAUSE_SECONDS = 1.0
_GROWTH_PER_SUCCESS = 0.1
_SECONDS_TO_DOUBLE = 6.0
_HOPELESS_CUTS = 12


class Throttle:
    """When the provider pushes back, everyone pauses and the limit halves.

    It regrows with each success, and with time, so that one refusal in a quiet hour is not held
    against the next batch.

    Callers queue in lanes. A lane that holds less than its share of the limit never waits for the
    others, so a batch cannot starve a single turn.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = self._cut_to = float(most)
        self._running: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}
        self._cuts = 0
        self._paused_until = 0.0
        self._fruitless_pauses: deque[float] = deque(maxlen=_HOPELESS_CUTS)
        """The length of each pause since the last success."""

    @asynccontextmanager
    async def slot(self, lane: Hashable) -> AsyncIterator[None]:
        """Raises `ModelFailed` if the provider refuses everything for as long as anyone waits."""
        admitted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(lane, deque()).append(admitted)
        self._admit()
        try:
            await admitted
            cuts_before = self._cuts
            yield
            self._limit = min(self._most, self._limit + _GROWTH_PER_SUCCESS)
            self._fruitless_pauses.clear()
        except Overloaded as refusal:
            # Calls that were in flight together are refused together, and count as one cut.
            self._back_off(refusal, cut=cuts_before == self._cuts)
            raise
        finally:
            if admitted.done() and not admitted.cancelled() and not admitted.exception():
                self._running[lane] -= 1
                if not self._running[lane]:
                    del self._running[lane]
            self._admit()

    def _back_off(self, refusal: Overloaded, *, cut: bool) -> None:
        seconds = refusal.retry_after or _DEFAULT_PAUSE_SECONDS
        if cut:
            self._cuts += 1
            self._limit = self._cut_to = max(1, min(self._limit, self._running.total()) / 2)
            self._fruitless_pauses.append(seconds)
        pauses = self._fruitless_pauses
        if len(pauses) >= _HOPELESS_CUTS or sum(pauses) > LONGEST_PAUSE_SECONDS:
            self._give_up(refusal)
        if seconds > LONGEST_PAUSE_SECONDS:
            seconds = _DEFAULT_PAUSE_SECONDS  # Nobody will sit out a longer one: they fail instead.
        loop = asyncio.get_running_loop()
        self._paused_until = max(self._paused_until, loop.time() + seconds)
        loop.call_at(self._paused_until + 0.002, self._admit)

    def _give_up(self, refusal: Overloaded) -> None:
        """Else each waiter would be refused in its turn, a pause apart, and a batch take hours."""
        for waiters in self._waiting.values():
            for waiter in waiters:
                if not waiter.cancelled():
                    waiter.set_exception(
                        ModelFailed(refusal.message, retry_after=refusal.retry_after)
                    )
        self._waiting.clear()

    def _admit(self) -> None:
        calm_for = asyncio.get_running_loop().time() - self._paused_until
        if calm_for < 0:
            return
        if calm_for > LONGEST_PAUSE_SECONDS:
            self._fruitless_pauses.clear()
        if self._limit < self._most:
            regrown = self._cut_to * 2 ** min(calm_for / _SECONDS_TO_DOUBLE, 32)
            self._limit = min(self._most, max(self._limit, regrown))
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
