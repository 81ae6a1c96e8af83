"""The record of each run. It, and not the queue, says where a run stands."""

import asyncio
import hashlib
import json
from collections.abc import AsyncGenerator, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import sqlalchemy as sa

from service_kit.storage.database import Database
from simulator_service.runs.lifecycle import UNFINISHED, summary
from simulator_service.runs.tables import runs
from sparring.contract.errors import NotFound, quoted
from sparring.v1.run_pb2 import TARGET_KIND_HUMAN_REP, Run
from sparring.v1.scenario_pb2 import Scenario

Condition = sa.ColumnElement[bool]

_POLL_SECONDS = 0.5  # For changes that another replica makes.


class Attempt(NamedTuple):
    """The right to work on a run. Giving out the next number takes it away."""

    run_id: str
    number: int

    @property
    def holds(self) -> Condition:
        return _current([self])


@dataclass(frozen=True, slots=True)
class Record:
    workspace: str
    run: Run
    scenario: Scenario
    """Whole, with what is hidden."""


class RunStore:
    """A run that does not meet a method's `where` is not found."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._changed: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def add(self, record: Record, **columns: str | None) -> bool:
        """Return False if another run has its `request_key`."""
        run = record.run
        insert = self.database.insert(runs).values(
            id=run.id,
            workspace=record.workspace,
            scenario_id=run.scenario_id,
            target_id=run.target_id,
            person=run.target_id if run.target_kind == TARGET_KIND_HUMAN_REP else None,
            attempt=0,
            revision=0,
            scenario=record.scenario.SerializeToString(),
            **_columns(run),
            **columns,
        )
        insert = insert.on_conflict_do_nothing().returning(runs.c.id)
        return bool(await self.database.write(lambda connection: connection.scalar(insert)))

    async def get(self, run_id: str, where: Condition) -> Record:
        return await self.database.read(lambda connection: _get(connection, run_id, where))

    async def change(
        self,
        run_id: str,
        where: Condition,
        edit: Callable[[Run], object],
        owed_by: str | None = None,
    ) -> Record:
        """Apply `edit` in one transaction. `owed_by` starts an attempt that this replica owes."""

        def write(connection: sa.Connection) -> Record:
            record = _get(connection, run_id, where, lock=True)
            edit(record.run)
            values = _columns(record.run) | {"revision": runs.c.revision + 1}
            if owed_by:
                values |= _next_attempt(owed_by)
            elif record.run.status not in UNFINISHED:
                values["owed_by"] = None
            connection.execute(runs.update().where(runs.c.id == run_id).values(values))
            return record

        record = await self.database.write(write)
        self._announce(run_id)
        return record

    async def delete(self, run_id: str) -> None:
        await self._execute(runs.delete().where(runs.c.id == run_id))
        self._announce(run_id)
        await self.database.scrub()

    async def follow(self, run_id: str, where: Condition) -> AsyncGenerator[Record]:
        """The record now, and whenever it has changed, until the run's status is final."""
        query, seen = sa.select(runs.c.revision).where(runs.c.id == run_id), -1
        while True:
            changed = self._changed.setdefault(run_id, asyncio.Event())
            revision = await self.database.read(lambda connection: connection.scalar(query))
            if revision != seen:
                seen, record = revision, await self.get(run_id, where)
                yield record
                if record.run.status not in UNFINISHED:
                    return
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await changed.wait()

    async def select(self, query: sa.Select[Any]) -> list[sa.Row[Any]]:
        return await self.database.read(lambda connection: list(connection.execute(query)))

    async def current(self, attempts: Collection[Attempt]) -> set[Attempt]:
        """Those that may go on."""
        rows = await self.select(sa.select(runs.c.id, runs.c.attempt).where(_current(attempts)))
        return {Attempt(row.id, row.attempt) for row in rows}

    async def has_work(self) -> bool:
        return bool(await self.select(sa.select(runs.c.id).where(runs.c.owed_by >= "").limit(1)))

    async def owed(self) -> list[tuple[Attempt, str, str]]:
        """Each attempt that is not in the queue, its workspace, and the replica that owes it."""
        query = sa.select(runs.c.id, runs.c.attempt, runs.c.workspace, runs.c.owed_by)
        rows = await self.select(query.where(runs.c.owed_by > ""))
        return sorted((Attempt(row.id, row.attempt), row.workspace, row.owed_by) for row in rows)

    async def mark_queued(self, attempts: Collection[Attempt]) -> None:
        await self._execute(runs.update().where(_current(attempts)).values(owed_by=""))

    async def supersede(self, attempts: Collection[Attempt], owed_by: str) -> None:
        await self._execute(runs.update().where(_current(attempts)).values(_next_attempt(owed_by)))

    async def _execute(self, statement: sa.Executable) -> None:
        await self.database.write(lambda connection: connection.execute(statement))

    def _announce(self, run_id: str) -> None:
        if changed := self._changed.pop(run_id, None):
            changed.set()


def digest_of(value: object) -> str:
    """A key that stands for a request, and holds none of its text."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _get(connection: sa.Connection, run_id: str, where: Condition, lock: bool = False) -> Record:
    query = sa.select(runs.c.workspace, runs.c.run, runs.c.scenario)
    query = query.where(runs.c.id == run_id, where)
    if (row := connection.execute(query.with_for_update() if lock else query).first()) is None:
        raise NotFound(f"There is no run {quoted(run_id)}.")
    return Record(row.workspace, Run.FromString(row.run), Scenario.FromString(row.scenario))


def _columns(run: Run) -> dict[str, Any]:
    return {
        "status": run.status,
        "verdict": run.verdict,
        "summary": summary(run).SerializeToString(),
        "run": run.SerializeToString(),
    }


def _current(attempts: Collection[Attempt]) -> Condition:
    return sa.and_(
        runs.c.id.in_([attempt.run_id for attempt in attempts]),  # For the index.
        sa.tuple_(runs.c.id, runs.c.attempt).in_(attempts),
        runs.c.status.in_(UNFINISHED),
    )


def _next_attempt(owed_by: str) -> dict[str, Any]:
    return {"attempt": runs.c.attempt + 1, "owed_by": owed_by}
