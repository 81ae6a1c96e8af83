"""Erasing calls that are older than the operator keeps them."""

import asyncio
from datetime import timedelta

import sqlalchemy as sa
import structlog

from judge_service.calls.claims import now
from judge_service.calls.tables import calls
from service_kit.storage.database import Database
from sparring.contract.errors import Unavailable

log = structlog.get_logger()

_LONGEST_PAUSE = timedelta(minutes=10)
_SHORTEST_PAUSE = timedelta(seconds=1)
# Small enough that other writers never wait long.
_BATCH = 500


async def keep_for(database: Database, age: timedelta) -> None:
    """Runs until it is cancelled."""
    while True:
        try:
            await erase_older(database, age)
        except Unavailable:
            log.warning("retention is behind, as the database is busy or down")
        await asyncio.sleep(max(_SHORTEST_PAUSE, min(_LONGEST_PAUSE, age / 10)).total_seconds())


async def erase_older(database: Database, age: timedelta) -> None:
    cutoff = now() - age // timedelta(microseconds=1)
    expired = sa.select(calls.c.key).where(calls.c.created_at < cutoff).limit(_BATCH)
    batch = calls.delete().where(calls.c.key.in_(expired))
    while erased := await database.write(lambda connection: connection.execute(batch).rowcount):
        log.info("calls erased by retention", count=erased)
    await database.scrub()
