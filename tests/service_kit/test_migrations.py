from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from service_kit.access.store import metadata, open_key_store
from service_kit.settings import StoreSettings
from sparring.contract.errors import Unavailable


def test_migrations_build_the_tables_that_the_code_uses(tmp_path):
    with (
        closing(open_key_store(StoreSettings(home=tmp_path / "50% a b"))) as store,
        store.transaction() as connection,
    ):
        context = MigrationContext.configure(connection, opts={"version_table": "keys_version"})
        assert compare_metadata(context, metadata) == []


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    settings = StoreSettings(home=tmp_path)
    with closing(open_key_store(settings)) as store, store.transaction() as connection:
        connection.execute(sa.text("UPDATE keys_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="newer Sparring"):
        open_key_store(settings)
