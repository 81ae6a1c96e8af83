"""What a batch has spent, and how many conversations it may start."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service_kit.usage import add, metered
from sparring.contract.errors import SparringError
from sparring.v1.usage_pb2 import Usage


class CostCapReached(SparringError):
    """`max_cost_cents` is spent."""

    reason = "COST_CAP"


class Budget:
    def __init__(self, max_cost_cents: float | None, concurrency: int) -> None:
        self.spent = Usage(cost_cents=0)
        self._cap = max_cost_cents
        self._places = asyncio.Semaphore(concurrency)
        self._finished = asyncio.Condition()
        self._playing = 0
        self._costliest = 0.0

    def check(self) -> None:
        if self._cap and (self.spent.unpriced or self.spent.cost_cents >= self._cap):
            raise CostCapReached(f"The cost cap of {self._cap:g} cents was reached.")

    def record(self, conversation: Usage, usage: Usage) -> None:
        add(conversation, usage)
        add(self.spent, usage)

    @asynccontextmanager
    async def conversation(self, usage: Usage) -> AsyncIterator[None]:
        """Wait for room to play one, and add what it spends to `usage`."""
        async with self._places:
            async with self._finished:
                await self._finished.wait_for(self._can_afford_another)
                self._playing += 1
            try:
                with metered(lambda _model, charged: self.record(usage, charged)):
                    yield
            finally:
                self._playing -= 1
                self._costliest = max(self._costliest, usage.cost_cents)
                async with self._finished:
                    self._finished.notify_all()

    def _can_afford_another(self) -> bool:
        """Started all at once, a batch would reach its cap with every conversation half played."""
        if not self._cap or not self._playing:
            return True
        return 0 < (self._playing + 1) * self._costliest <= self._cap - self.spent.cost_cents
