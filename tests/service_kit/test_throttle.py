"""The throttle, on a clock that jumps to the next timer."""

import asyncio
import selectors
from contextlib import suppress

import pytest

from service_kit.models.prompt import Overloaded
from service_kit.models.throttle import Throttle
from sparring.contract.errors import ModelFailed


class Clock(selectors.SelectSelector):
    now = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and no timer is set"
        self.now += timeout
        return []


@pytest.fixture
def run():
    clock = Clock()
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        yield runner.run


class Provider:
    """Takes a second a call, and refuses what is over its capacity."""

    def __init__(self, capacity, retry_after=1, most=1000):
        self.throttle = Throttle(most)
        self.capacity, self.retry_after = capacity, retry_after
        self.busy = self.peak = 0
        self.arrivals, self.refusals = [], []

    async def call(self, lane="batch", attempts=6):
        """The seconds that it took, or None if it failed."""
        now = asyncio.get_running_loop().time
        started = now()
        with suppress(ModelFailed):
            for _ in range(attempts):
                with suppress(Overloaded):
                    async with self.throttle.slot(lane):
                        await self._serve(now())
                    return now() - started
        return None

    async def batch(self, size, **options):
        return await asyncio.gather(*(self.call(**options) for _ in range(size)))

    async def _serve(self, now):
        self.arrivals.append(now)
        if self.busy >= self.capacity:
            self.refusals.append(now)
            await asyncio.sleep(0.01)
            raise Overloaded("Slow down.", retry_after=self.retry_after)
        self.busy += 1
        self.peak = max(self.peak, self.busy)
        try:
            await asyncio.sleep(1)
        finally:
            self.busy -= 1


def test_the_limit_holds(run):
    provider = Provider(1000, most=10)
    assert max(run(provider.batch(100))) == pytest.approx(10)
    assert provider.peak == 10


def test_nothing_is_sent_until_retry_after_has_passed(run):
    provider = Provider(10, retry_after=5, most=20)
    assert all(run(provider.batch(100)))
    for refused in provider.refusals:
        assert not [each for each in provider.arrivals if refused + 0.02 < each < refused + 5]


@pytest.mark.parametrize("capacity", [1, 5, 20, 100])
def test_concurrency_settles_near_the_providers_capacity_and_never_storms(run, capacity):
    provider = Provider(capacity, most=100 * capacity)

    async def worker():
        return [await provider.call() for _ in range(20)]

    async def work():
        return await asyncio.gather(*(worker() for _ in range(5 * capacity)))

    times = run(work())
    calls, span = 100 * capacity, provider.arrivals[-1] - provider.arrivals[0]
    assert all(map(all, times))
    assert len(provider.refusals) < 0.25 * calls
    assert span < 2 * calls / capacity


def test_a_single_call_does_not_wait_behind_a_batch(run):
    provider = Provider(1000, most=10)

    async def both():
        batch = asyncio.create_task(provider.batch(500))
        await asyncio.sleep(0.5)
        return await provider.call("turn"), await batch

    assert run(both())[0] == pytest.approx(1)


def test_two_batches_share_the_limit(run):
    provider = Provider(1000, most=10)

    async def both():
        return await asyncio.gather(provider.batch(500), provider.batch(50, lane="other"))

    assert max(run(both())[1]) <= 11


def test_one_refusal_in_a_quiet_hour_is_forgotten(run):
    provider = Provider(0)
    assert run(provider.call(attempts=1)) is None
    provider.capacity = 1000
    run(asyncio.sleep(61))
    assert max(run(provider.batch(500))) == pytest.approx(1)


@pytest.mark.parametrize("retry_after", [None, 1, 30, 3600])
def test_an_outage_fails_a_batch_soon_and_is_then_recovered_from(run, retry_after):
    provider = Provider(0, retry_after, most=100)
    assert not any(run(provider.batch(1000)))
    # A minute for the queue, and then the last caller's own attempts.
    assert provider.arrivals[-1] - provider.arrivals[0] <= 60 + 6 * min(retry_after or 1, 30)
    assert len(provider.arrivals) < 500
    provider.capacity = 100
    assert all(run(provider.batch(20)))


def test_a_cancelled_call_gives_back_its_place(run):
    provider = Provider(1000, most=2)

    async def cancelled_then_two():
        with suppress(TimeoutError):
            await asyncio.wait_for(provider.batch(10), 0.5)
        return await provider.batch(2)

    assert run(cancelled_then_two()) == pytest.approx([1, 1])
