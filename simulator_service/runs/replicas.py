"""Which simulator processes are alive. Each counts its heartbeats in a shared table."""

import secrets
import time

import sqlalchemy as sa

from service_kit.storage.database import Database
from simulator_service.runs.tables import replicas


class Replica:
    """This process. It times the others' silence on its own clock, so clocks need not agree."""

    def __init__(self, database: Database, timeout: float) -> None:
        self.id = secrets.token_hex(8)
        self._database = database
        self._timeout = timeout
        self._first_seen: dict[tuple[str, int], float] = {}

    async def beat(self) -> None:
        upsert = (
            self._database.insert(replicas)
            .values(id=self.id, beats=0)
            .on_conflict_do_update(index_elements=["id"], set_={"beats": replicas.c.beats + 1})
        )
        await self._database.write(lambda connection: connection.execute(upsert))

    async def leave(self) -> None:
        """Let the others take over at once."""
        delete = replicas.delete().where(replicas.c.id == self.id)
        await self._database.write(lambda connection: connection.execute(delete))

    async def living(self) -> set[str]:
        """Strike off the silent, and return the rest."""
        # If this fails, no one could beat either, and everyone's silence is timed afresh.
        seen, self._first_seen = self._first_seen, {}
        query = sa.select(replicas.c.id, replicas.c.beats)
        rows = await self._database.read(lambda connection: connection.execute(query).all())
        now = time.monotonic()
        seen = {(name, beats): seen.get((name, beats), now) for name, beats in rows}
        silent = [beat for beat, since in seen.items() if now - since > self._timeout]
        if silent:
            # One that froze in the middle of a beat still has its row locked.
            names = sa.select(replicas.c.id).where(sa.tuple_(*query.selected_columns).in_(silent))
            unlocked = names.with_for_update(skip_locked=True)
            delete = replicas.delete().where(replicas.c.id.in_(unlocked))
            await self._database.write(lambda connection: connection.execute(delete))
        self._first_seen = seen
        return {name for name, _ in seen.keys() - silent} | {self.id}
