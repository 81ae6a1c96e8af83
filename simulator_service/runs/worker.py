"""Performs runs' steps, each in a task that can be stopped."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context

from service_kit import context, usage
from simulator_service.runs.job import Job, presentable
from simulator_service.runs.patience import patiently
from simulator_service.runs.store import Attempt, RunStore
from sparring.contract.errors import NotFound
from sparring.v1.conversation_pb2 import STAGE_UNSPECIFIED
from sparring.v1.workspace_service_pb2 import Caller

Step = Callable[[Job], Awaitable[None]]
"""It does nothing if it is not the run's next."""


class Worker:
    def __init__(self, store: RunStore, converse: Step, score: Step, meter: usage.Meter) -> None:
        self._store = store
        self._converse = converse
        self._score = score
        self._meter = meter
        self._tasks: dict[Attempt, asyncio.Task[None]] = {}
        self._closed = False

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    async def converse(self, attempt: Attempt) -> None:
        await self._supervise(attempt, self._converse)

    async def score(self, attempt: Attempt) -> None:
        await self._supervise(attempt, self._score)

    async def stop_superseded(self) -> None:
        """Hang up on the models and agents of runs that were cancelled, deleted or taken over."""
        if tasks := dict(self._tasks):
            for attempt in tasks.keys() - await self._store.current(tasks):
                if not tasks[attempt].cancelling():
                    tasks[attempt].cancel()

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _supervise(self, attempt: Attempt, step: Step) -> None:
        if not self._closed:
            task = asyncio.create_task(self._perform(attempt, step), context=Context())
            self._tasks[attempt] = task
            await asyncio.wait([task])
            del self._tasks[attempt]

    async def _perform(self, attempt: Attempt, step: Step) -> None:
        with suppress(NotFound):
            record = await patiently(lambda: self._store.get(attempt.run_id, attempt.holds))
            job = Job(self._store, attempt, record)
            call = context.Call(attempt.run_id, "run", Caller(workspace=record.workspace))
            with context.within(call), usage.metered(self._meter):
                try:
                    await step(job)
                except NotFound:
                    raise
                except Exception as error:
                    await job.fail(STAGE_UNSPECIFIED, presentable(error))
