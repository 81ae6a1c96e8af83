"""Each workspace's spend, by day, service and model. It holds counts and nothing else."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
import structlog

from service_kit.access.store import spend
from service_kit.context import current_call
from service_kit.storage.database import Database
from service_kit.telemetry import count_usage
from service_kit.usage import COUNTS, add
from sparring.contract.errors import Unavailable
from sparring.v1.usage_pb2 import Usage
from sparring.v1.workspace_service_pb2 import GetUsageResponse

log = structlog.get_logger()

_SAVE_EVERY_SECONDS = 0.25
_SUMS = (*COUNTS, "cost_cents")


class Ledger:
    """Charges gather in memory and are saved together, so that no call waits on a write."""

    def __init__(self, database: Database, service: str) -> None:
        self._database = database
        self._service = service
        self._unsaved: defaultdict[tuple[str, str], Usage] = defaultdict(Usage)
        self._saving = asyncio.Lock()
        insert = database.insert(spend)
        sums = {name: spend.c[name] + insert.excluded[name] for name in _SUMS}
        self._add = insert.on_conflict_do_update(index_elements=spend.primary_key, set_=sums)

    def record(self, model: str, usage: Usage) -> None:
        add(self._unsaved[current_call().caller.workspace, model], usage)
        count_usage(model, usage)

    @asynccontextmanager
    async def kept(self) -> AsyncIterator[None]:
        """Save in the background, and once more at the end."""
        closing = asyncio.Event()

        async def keep() -> None:
            while not closing.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(closing.wait(), _SAVE_EVERY_SECONDS)
                await self._save()

        keeper = asyncio.create_task(keep())
        try:
            yield
        finally:
            closing.set()
            await keeper
            await self._save()

    async def report(self, workspace: str, days: int) -> GetUsageResponse:
        await self._save()
        return await self._database.read(lambda connection: totals(connection, workspace, days))

    async def _save(self) -> None:
        async with self._saving:
            batch, self._unsaved = self._unsaved, defaultdict(Usage)
            if not batch:
                return
            rows = [self._row(*key, usage) for key, usage in sorted(batch.items())]
            try:
                await self._database.write(lambda connection: connection.execute(self._add, rows))
            except Unavailable:
                log.warning("usage is held in memory until the database is back")
                for key, usage in batch.items():
                    add(self._unsaved[key], usage)

    def _row(self, workspace: str, model: str, usage: Usage) -> dict[str, object]:
        return {
            "workspace": workspace,
            "day": _day(ago=0),
            "service": self._service,
            "model": model,
            "cost_cents": None if usage.unpriced else usage.cost_cents,
            **{count: getattr(usage, count) for count in COUNTS},
        }


def totals(connection: sa.Connection, workspace: str | None, days: int) -> GetUsageResponse:
    """Spend over the last `days`, or ever, for one workspace or for all."""
    groups = (spend.c.workspace, spend.c.service, spend.c.model)
    all_priced = sa.func.count(spend.c.cost_cents) == sa.func.count()
    query = sa.select(
        *groups,
        *(sa.cast(sa.func.sum(spend.c[count]), sa.BigInteger).label(count) for count in COUNTS),
        sa.case((all_priced, sa.func.sum(spend.c.cost_cents))).label("cost_cents"),
    )
    if workspace is not None:
        query = query.where(spend.c.workspace == workspace)
    if days:
        query = query.where(spend.c.day > _day(ago=days))
    response = GetUsageResponse()
    for row in connection.execute(query.group_by(*groups).order_by(*groups)).mappings():
        response.spend.add(**row)
    return response


def _day(ago: int) -> str:
    return (datetime.now(UTC) - timedelta(days=ago)).date().isoformat()
