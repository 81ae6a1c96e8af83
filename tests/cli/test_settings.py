"""A bad setting is refused with its cause, and never with a traceback or its password."""

import pytest
from pydantic import ValidationError

from service_kit.access.store import open_key_store
from service_kit.settings import Settings, StoreSettings
from sparring.contract.errors import Invalid, Unavailable
from tests.support.stack import free_port


@pytest.mark.parametrize(
    "url", ["hunter2", "mysql://u:hunter2@127.0.0.1/d", "postgresql://u:hunter2@h:x/d", "sqlite://"]
)
def test_a_database_url_of_another_kind_is_refused(url):
    with pytest.raises(Invalid, match="postgresql://") as refusal:
        open_key_store(StoreSettings(database_url=url))
    assert "hunter2" not in refusal.value.message


def test_a_database_that_does_not_open_says_why(tmp_path):
    (tmp_path / "keys.db").write_text("Not a database. " * 10)
    with pytest.raises(Unavailable, match="keys database cannot be opened: file is not a database"):
        open_key_store(StoreSettings(home=tmp_path))
    with pytest.raises(Invalid, match="SPARRING_HOME"):
        open_key_store(StoreSettings(home=tmp_path / "keys.db"))
    with pytest.raises(Unavailable, match="refused") as refusal:
        open_key_store(
            StoreSettings(database_url=f"postgres://u:hunter2@127.0.0.1:{free_port()}/d")
        )
    assert "hunter2" not in refusal.value.message


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("redis_url", "127.0.0.1:6379"),
        ("redis_url", "redis://:hunter2@127.0.0.1:port"),
        ("rate_reads", "10/minute;100/hour"),
    ],
)
def test_a_limit_that_would_not_be_kept_is_refused(name, value):
    with pytest.raises(ValidationError, match=name) as refusal:
        Settings(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_a_secret_loses_the_line_break_that_its_file_ended_in(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key\n")
    assert Settings().anthropic_api_key.get_secret_value() == "key"
