"""The one database that both services share: keys, and what each workspace has spent."""

from pathlib import Path

import sqlalchemy as sa

from service_kit.settings import StoreSettings
from service_kit.storage.database import Database
from service_kit.usage import COUNTS

metadata = sa.MetaData()

keys = sa.Table(
    "keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("workspace", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("scopes", sa.Text, nullable=False),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("revoked_at", sa.DateTime(timezone=True)),
)

spend = sa.Table(
    "spend",
    metadata,
    sa.Column("workspace", sa.Text, primary_key=True),
    sa.Column("day", sa.Text, primary_key=True),
    sa.Column("service", sa.Text, primary_key=True),
    sa.Column("model", sa.Text, primary_key=True),
    *(sa.Column(name, sa.BigInteger, nullable=False) for name in COUNTS),
    sa.Column("cost_cents", sa.Double),
)


def open_key_store(settings: StoreSettings) -> Database:
    migrations = Path(__file__).with_name("migrations")
    return Database("keys", settings.database_url_for("keys"), migrations)
