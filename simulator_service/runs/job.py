"""What a step of a run has in hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import structlog

from simulator_service.runs import lifecycle
from simulator_service.runs.patience import patiently
from simulator_service.runs.replay import Replay
from simulator_service.runs.store import Attempt, Record, RunStore
from sparring.contract.errors import SparringError
from sparring.v1.conversation_pb2 import Stage
from sparring.v1.run_pb2 import Run

log = structlog.get_logger()

Edit = Callable[[Run], None]


@dataclass(slots=True)
class Job:
    """Every write names its attempt. Once that is superseded, the run is not found."""

    store: RunStore
    attempt: Attempt
    record: Record

    def replay(self) -> Replay | None:
        is_seeded = self.record.run.HasField("seed")
        return Replay(self.store, self.attempt, self.record) if is_seeded else None

    async def change(self, edit: Edit) -> Record:
        return await self.store.change(self.attempt.run_id, self.attempt.holds, edit)

    async def save(self, edit: Edit) -> None:
        """Like `change`, but it waits out the database, and brings `record` up to date."""
        self.record = await patiently(partial(self.change, edit))
        run = self.record.run
        if run.status not in lifecycle.UNFINISHED:
            log.info("run", workspace=self.record.workspace, outcome=run.error.reason or "OK")

    async def fail(self, stage: Stage.ValueType, error: SparringError) -> None:
        await self.save(partial(lifecycle.fail, stage=stage, error=error))


def presentable(error: Exception) -> SparringError:
    if isinstance(error, SparringError):
        return error
    log.error("unexpected error", exc_info=error)
    return SparringError("Something went wrong. The log has it under the run's id.")
