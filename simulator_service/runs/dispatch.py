"""Sees to it that every accepted run is played, whichever process dies.

A run's row names the replica that owes it to the queue, and the queue names the replica that
took it. If either falls silent, another supersedes the attempt and queues the next.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from typing import TYPE_CHECKING, Any

import structlog

from simulator_service.runs.replicas import Replica
from simulator_service.runs.settings import RunSettings
from simulator_service.runs.store import Attempt, RunStore
from simulator_service.runs.worker import Worker
from sparring.contract.errors import Unavailable

if TYPE_CHECKING:
    from simulator_service.runs.queue import Queue, Step

log = structlog.get_logger()

_BEATS_PER_TIMEOUT = 5
_CANCEL_POLL_SECONDS = 0.5


class Dispatcher:
    """A service that was started for one command has no queue.

    It plays the runs that it accepts and no others, and finishes them before it stops.
    """

    def __init__(self, settings: RunSettings, store: RunStore, worker: Worker) -> None:
        self._settings = settings
        self._store = store
        self._worker = worker
        self._replica = Replica(store.database, settings.replica_timeout_seconds)
        self._period = settings.replica_timeout_seconds / _BEATS_PER_TIMEOUT
        self._loop = asyncio.get_running_loop()
        self._woken = asyncio.Event()
        self._chores: list[asyncio.Task[None]] = []
        self._vitals: list[asyncio.Task[None]] = []  # These go on while the replica drains.
        self._queue: Queue | None = None
        self._launching = asyncio.Lock()
        self._own: dict[Attempt, asyncio.Task[None]] = {}
        self._places = asyncio.Semaphore(settings.run_concurrency)

    @asynccontextmanager
    async def owing(self) -> AsyncIterator[str]:
        """Yield this replica's id, for a write that makes it owe an attempt."""
        await self.start()
        try:
            yield self._replica.id
        finally:
            self._woken.set()

    async def start(self) -> None:
        if not self._chores:
            await self._replica.beat()
        if self._chores:  # Another call may have got here during that beat.
            return
        self._vitals = [
            _keep(self._replica.beat, self._period),
            _keep(self._worker.stop_superseded, _CANCEL_POLL_SECONDS),
        ]
        if self._settings.transient:
            self._chores = [_keep(self._play_owed, self._period, self._woken)]
        else:
            self._chores = [
                _keep(self._queue_owed, self._period, self._woken),
                _keep(self._take_over, self._period),
            ]

    async def close(self) -> None:
        if not self._chores:
            return
        if self._settings.transient:
            with suppress(Unavailable):
                await self._play_owed()
            await asyncio.gather(*self._own.values(), return_exceptions=True)
        async with self._launching:
            for chore in self._chores:
                chore.cancel()
            if self._queue:
                grace = math.ceil(self._settings.shutdown_seconds) if self._worker.is_busy else 0
                await asyncio.to_thread(self._queue.close, grace)
        await self._worker.close()
        for chore in self._vitals:
            chore.cancel()
        with suppress(Unavailable):
            await self._replica.leave()

    async def _play_owed(self) -> None:
        async def play(attempt: Attempt) -> None:
            async with self._places:
                await self._worker.converse(attempt)
                await self._worker.score(attempt)

        for attempt, _, replica in await self._store.owed():
            if replica == self._replica.id and attempt not in self._own:
                self._own[attempt] = asyncio.create_task(play(attempt))

    async def _queue_owed(self) -> None:
        owed = await self._store.owed()
        mine = {attempt: where for attempt, where, replica in owed if replica == self._replica.id}
        if mine:
            queue = await self._launched()
            await asyncio.to_thread(queue.put, mine)
            await self._store.mark_queued(mine)

    async def _take_over(self) -> None:
        if not (self._queue or await self._store.has_work()):
            return  # A service that plays no runs never pays for DBOS.
        queue = await self._launched()
        # A replica beats before it takes on anything, so the living must be read last.
        taken = await asyncio.to_thread(queue.taken)
        owed = await self._store.owed()
        living = await self._replica.living()
        over = [attempt for attempt, replica in taken.items() if replica not in living]
        if dropped := over + [attempt for attempt, _, replica in owed if replica not in living]:
            await self._store.supersede(dropped, self._replica.id)  # It passes over finished runs.
            self._woken.set()
            await asyncio.to_thread(queue.forget, over)

    async def _launched(self) -> "Queue":
        def launch() -> "Queue":
            from simulator_service.runs.queue import Queue

            steps = map(self._on_loop, (self._worker.converse, self._worker.score))
            return Queue(self._settings, self._replica.id, *steps)

        async with self._launching:
            self._queue = self._queue or await asyncio.to_thread(launch)
            return self._queue

    def _on_loop(self, work: Callable[[Attempt], Coroutine[Any, Any, None]]) -> "Step":
        return lambda attempt: asyncio.run_coroutine_threadsafe(work(attempt), self._loop).result()


def _keep(
    chore: Callable[[], Awaitable[None]], seconds: float, sooner: asyncio.Event | None = None
) -> asyncio.Task[None]:
    """Do a chore every so often, outside whatever call is being served."""
    due = sooner or asyncio.Event()

    async def repeat() -> None:
        while True:
            due.clear()
            try:
                await chore()
            except Unavailable:
                log.warning("runs wait for the database")
            except Exception:
                log.exception("a background chore failed, and will be tried again")
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await due.wait()

    return asyncio.create_task(repeat(), context=Context())
