"""The judge's own database. A serialised `Call` is the truth, and the rest exists to find it by.

Times are microseconds since 1970, and a day is the ordinal of a date in UTC.
"""

from pathlib import Path

import sqlalchemy as sa

from service_kit.settings import StoreSettings
from service_kit.storage.columns import Digest, Erasable
from service_kit.storage.database import Database

_KEY = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def _of_a_call() -> sa.Column[int]:
    return sa.Column("call", _KEY, sa.ForeignKey("calls.key", ondelete="CASCADE"), primary_key=True)


metadata = sa.MetaData()

calls = sa.Table(
    "calls",
    metadata,
    sa.Column("key", _KEY, primary_key=True),
    sa.Column("workspace", sa.Text, nullable=False),
    sa.Column("id", Digest, nullable=False),
    sa.Column("agent", Digest, nullable=False),
    sa.Column("started_at", sa.BigInteger, nullable=False),
    sa.Column("created_at", sa.BigInteger, nullable=False),
    sa.Column("verdict", sa.Integer, nullable=False),
    sa.Column("review_state", sa.Integer, nullable=False),
    sa.Column("overridden", sa.Boolean, nullable=False),
    sa.Index("calls_by_id", "workspace", "id", unique=True),
    sa.Index("calls_by_age", "created_at"),
    sa.Index("calls_by_start", "workspace", "started_at", "key"),
    *(
        sa.Index(f"calls_by_{column}", "workspace", column, "started_at", "key")
        for column in ("agent", "verdict", "review_state", "overridden")
    ),
)

# Apart from `calls`, so that a search reads small rows.
records = sa.Table(
    "call_records", metadata, _of_a_call(), sa.Column("record", Erasable, nullable=False)
)

labels = sa.Table(
    "call_labels",
    metadata,
    _of_a_call(),
    sa.Column("name", Digest, primary_key=True),
    sa.Column("value", Digest, nullable=False),
    sa.Column("workspace", sa.Text, nullable=False),
    sa.Column("started_at", sa.BigInteger, nullable=False),
    sa.Index("call_labels_by_value", "workspace", "name", "value", "started_at", "call"),
)

# A call's latest result under each fingerprint: a total, or a criterion's score. Each index holds
# all that a report reads, in the order of one of its groupings, so a report need not sort.
_REPORTED = ("call", "is_total", "points", "passed", "undecided")
results = sa.Table(
    "call_results",
    metadata,
    _of_a_call(),
    sa.Column("fingerprint", sa.Text, primary_key=True),
    sa.Column("is_total", sa.Boolean, nullable=False),
    sa.Column("points", sa.Double),
    sa.Column("passed", sa.Integer, nullable=False),
    sa.Column("undecided", sa.Integer, nullable=False),
    sa.Column("workspace", sa.Text, nullable=False),
    sa.Column("agent", Digest, nullable=False),
    sa.Column("day", sa.Integer, nullable=False),
    sa.Index("call_results_by_agent", "workspace", "agent", "fingerprint", *_REPORTED),
    sa.Index("call_results_by_day", "workspace", "fingerprint", "day", *_REPORTED),
)

claims = sa.Table(
    "call_claims",
    metadata,
    sa.Column("name", Digest, primary_key=True),
    sa.Column("holder", sa.Text, nullable=False),
    sa.Column("expires_at", sa.BigInteger, nullable=False),
)


def open_call_store(settings: StoreSettings) -> Database:
    migrations = Path(__file__).parents[1] / "migrations"
    return Database("judge", settings.database_url_for("judge"), migrations)
