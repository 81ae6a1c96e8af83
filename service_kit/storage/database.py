"""One store's tables, reached through short transactions."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from sparring.contract.errors import Invalid, Unavailable

T = TypeVar("T")

_SQLITE_PRAGMAS = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")
_CHECKPOINT_ATTEMPTS = 40
_MIGRATION_LOCK = 0x5BA221


class Database:
    """Opening one brings its tables up to date."""

    def __init__(self, store: str, url: str, migrations: Path) -> None:
        self.store = store
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        try:
            self._migrate(migrations)
        except (Unavailable, sa.exc.DBAPIError) as error:
            self.close()
            # Only the operator reads this, who needs to tell a bad password from a full disk.
            cause = error.__cause__ if isinstance(error, Unavailable) else error
            if not isinstance(cause, sa.exc.DBAPIError):
                raise
            why = str(cause.orig).partition("\n")[0]
            raise Unavailable(f"The {store} database cannot be opened: {why}") from None

    async def read(self, query: Callable[[sa.Connection], T]) -> T:
        return await asyncio.to_thread(self._run, query, False)

    async def write(self, change: Callable[[sa.Connection], T]) -> T:
        return await asyncio.to_thread(self._run, change, True)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                if self.is_sqlite:
                    # A transaction that reads and then writes cannot wait for SQLite's one
                    # write lock, so a writer takes it at the start.
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            raise Unavailable(f"The {self.store} database cannot be reached.") from error
        except sa.exc.DataError as error:
            raise Invalid("The database cannot hold a value, such as a NUL character.") from error

    async def scrub(self) -> None:
        """Call after a delete. SQLite zeroes what it frees, but its log still has the old pages."""
        if self.is_sqlite:
            await asyncio.to_thread(self._empty_log)

    def insert(self, table: sa.Table) -> Any:
        """An insert that takes `on_conflict_do_update` and `on_conflict_do_nothing`."""
        return import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}").insert(table)

    def close(self) -> None:
        self.engine.dispose()

    def _run(self, work: Callable[[sa.Connection], T], writes: bool) -> T:
        with self.transaction(writes=writes) as connection:
            return work(connection)

    def _empty_log(self) -> None:
        for _ in range(_CHECKPOINT_ATTEMPTS):
            with self.engine.connect() as connection:
                # It waits for readers and writers, but not for another checkpoint.
                if not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    return
            time.sleep(0.05)
        raise Unavailable(f"The {self.store} database is too busy to erase its log. Try again.")

    def _migrate(self, migrations: Path) -> None:
        """A migration's revision is the number that its file name starts with."""
        known = sorted(path.name.partition("_")[0] for path in migrations.glob("[0-9]*.py"))
        versions = sa.table(f"{self.store}_version", sa.column("version_num"))
        with self.transaction() as connection:
            if not self.is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            exists = sa.inspect(connection).has_table(versions.name)
            stored = connection.scalar(sa.select(versions)) if exists else None
            if stored and stored not in known:
                raise Unavailable(f"A newer Sparring wrote the {self.store} database. Upgrade.")
            if stored != known[-1]:
                _upgrade(connection, migrations, versions.name)


def _upgrade(connection: sa.Connection, migrations: Path, version_table: str) -> None:
    from alembic import command, config  # A slow import that most starts can do without.

    setup = config.Config(attributes={"connection": connection, "version_table": version_table})
    setup.set_main_option("path_separator", "newline")
    paths = {
        "script_location": Path(__file__).with_name("alembic"),
        "version_locations": migrations,
    }
    for option, path in paths.items():
        setup.set_main_option(option, str(path).replace("%", "%%"))
    command.upgrade(setup, "head")


def _parse(text: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        is_file = url.drivername == "sqlite" and url.database not in (None, "", ":memory:")
        if is_file or url.get_backend_name() in ("postgresql", "postgres"):
            return url
    # The URL is not quoted, since it may hold a password.
    raise Invalid("A database URL must be like postgresql://user:password@host/name.")


def _engine(text: str) -> sa.Engine:
    url = _parse(text)
    if url.get_backend_name() != "sqlite":
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 5},
        )
    engine = sa.create_engine(
        url, hide_parameters=True, connect_args={"timeout": 30, "isolation_level": None}
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _record: object) -> None:
        for pragma in _SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine
