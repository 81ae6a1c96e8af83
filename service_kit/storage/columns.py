"""Column types for text that a delete must leave no trace of."""

import hashlib

import sqlalchemy as sa

_SQLITE_PAGE = 4096


class Erasable(sa.TypeDecorator[bytes]):
    """Bytes that are really gone once their row is deleted and the database scrubbed.

    SQLite keeps the start of a row in a page that it shares with others, and leaves stale copies
    when it moves rows between such pages, `secure_delete` or not. A page of padding pushes the
    value onto overflow pages, which never move and are zeroed when they are freed.
    """

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: sa.Dialect) -> bytes | None:
        return value and bytes(_padding(dialect)) + value

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> bytes | None:
        return value and value[_padding(dialect) :]


def _padding(dialect: sa.Dialect) -> int:
    return _SQLITE_PAGE if dialect.name == "sqlite" else 0


class Digest(sa.TypeDecorator[str]):
    """Text that is only ever compared, stored as its hash.

    So an index holds no readable copy of it, and PostgreSQL's ban on NUL does not touch it.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, _dialect: sa.Dialect) -> str | None:
        return None if value is None else hashlib.sha256(value.encode()).hexdigest()[:32]
