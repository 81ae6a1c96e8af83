"""One scorer at a time for each call, on whichever replica, so that duplicates pay once."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import sqlalchemy as sa

from judge_service.calls.tables import claims
from service_kit.storage.database import Database
from sparring.contract.errors import Unavailable

# A claim is renewed while its holder lives, so this is how long a crash holds others up.
_LEASE_SECONDS = 15
_FIRST_WAIT_SECONDS = 0.02
_LONGEST_WAIT_SECONDS = 0.5


def now() -> int:
    return time.time_ns() // 1000


def _expiry() -> int:
    return now() + _LEASE_SECONDS * 10**6


@asynccontextmanager
async def claimed(database: Database, workspace: str, call_id: str) -> AsyncIterator[None]:
    name, holder = f"{workspace}/{call_id}", secrets.token_hex(8)
    ours = (claims.c.name == name) & (claims.c.holder == holder)

    def take(connection: sa.Connection) -> bool:
        lease = {"holder": holder, "expires_at": _expiry()}
        free = claims.c.expires_at < now()
        insert = database.insert(claims).values(name=name, **lease)
        upsert = insert.on_conflict_do_update(index_elements=["name"], set_=lease, where=free)
        return connection.scalar(upsert.returning(claims.c.holder)) is not None

    def extend(connection: sa.Connection) -> None:
        # Never an insert, as a renewal that is under way may land after the claim is let go.
        connection.execute(claims.update().where(ours).values(expires_at=_expiry()))

    async def renew() -> None:
        while True:
            await asyncio.sleep(_LEASE_SECONDS / 3)
            with suppress(Unavailable):
                await database.write(extend)

    wait = _FIRST_WAIT_SECONDS
    while not await database.write(take):
        await asyncio.sleep(wait)
        wait = min(wait * 2, _LONGEST_WAIT_SECONDS)
    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
        with suppress(Unavailable):
            await database.write(lambda connection: connection.execute(claims.delete().where(ours)))
