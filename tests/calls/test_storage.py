"""What reaches the disk, what leaves it, and what replicas share."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from judge_service.calls import claims
from judge_service.calls.retention import erase_older
from judge_service.calls.store import Store, save
from judge_service.calls.tables import metadata, open_call_store
from service_kit.settings import StoreSettings
from sparring.v1.call_pb2 import Call, Review, Scoring
from sparring.v1.score_pb2 import Score
from sparring.v1.transcript_pb2 import Entry
from tests.calls.records import Records, saying
from tests.support.stack import eventually, files_holding, start_stack

# No other test uses it, so none can have left it in the home that they share.
CARD = "6011 0009 9013 9424"


@pytest.fixture
def database(tmp_path):
    with closing(open_call_store(StoreSettings(home=tmp_path))) as database:
        yield database


def test_migrations_build_the_tables_that_the_code_uses(database):
    with database.transaction() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "judge_version"})
        assert compare_metadata(context, metadata) == []


def test_no_secret_reaches_the_disk_and_a_delete_leaves_nothing(stack):
    records = Records(stack.client())
    about = {"agent": "zebra-agent", "labels": {"card": CARD, "team": "zebra-team"}}
    secret = {"objective": f"Take {CARD}.", "hidden_context": f"zebra-context {CARD}"}
    records.score("zebra-id", transcript=saying(f"zebra-words {CARD}"), **about, **secret)
    records.review("override", "zebra-id", objective_met=False, note=f"zebra-note {CARD}")
    assert files_holding(CARD, stack.home) == []
    assert files_holding("zebra-words", stack.home)
    records.delete("zebra-id")
    assert files_holding("zebra-", stack.home) == []


async def test_erasing_leaves_nothing_where_sqlite_has_moved_rows_about(database, tmp_path):
    chance, store = random.Random(1), Store(database)
    numbers = chance.sample(range(600), 600)
    with database.transaction() as connection:
        for number in numbers:
            mark = "gone" if number % 3 else "kept"
            call = Call(
                id=f"{number}-{mark}",
                agent=f"{number}-{mark}",
                labels={"of": f"{number}-{mark}"},
                created_at=datetime.now(UTC) - timedelta(days=9 if mark == "gone" else 1),
                transcript=[Entry(content=f"-{mark} " * chance.randint(1, 400))],
                scorings=[Scoring(original=Score(fingerprint="f"))],
            )
            save(connection, "w", call)

    def grow(call):
        call.reviews.append(Review(action=1, scoring=1, note="." * chance.randint(1, 2000)))
        return call

    for number in numbers[:150]:
        await store.change("w", f"{number}-{'gone' if number % 3 else 'kept'}", grow)
    await erase_older(database, timedelta(days=7))
    assert files_holding("-gone", tmp_path) == []
    assert all([await store.find("w", f"{number}-kept") for number in range(0, 600, 3)])


async def test_a_claim_lasts_while_its_holder_lives(database, monkeypatch):
    monkeypatch.setattr(claims, "_LEASE_SECONDS", 0.3)
    clock = [0]
    monkeypatch.setattr(claims, "now", lambda: clock[0])

    def expiry():
        with database.transaction() as connection:
            return connection.execute(claims.claims.select()).one().expires_at

    async with claims.claimed(database, "w", "c1"):
        clock[0] = 10**9
        await asyncio.to_thread(eventually, lambda: expiry() > clock[0])
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0.1), claims.claimed(database, "w", "c1"):
                pass


async def test_a_dead_holders_claim_is_taken_over(database):
    with database.transaction() as connection:
        dead = {"name": "w/c1", "holder": "dead", "expires_at": claims.now() - 1}
        connection.execute(claims.claims.insert(), dead)
    async with asyncio.timeout(60), claims.claimed(database, "w", "c1"):
        pass
    with database.transaction() as connection:
        assert connection.execute(claims.claims.select()).all() == []


@pytest.mark.slow
def test_a_second_replica_shares_the_payment_and_applies_retention(either_stack, model):
    key = either_stack.key()
    home, environment = either_stack.home, either_stack.environment
    with start_stack(home, environment, judge_only=True) as second:
        replicas = [Records(each.client(key)) for each in (either_stack, second)]
        model.seconds_to_first_token = 0.5
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Records.score, replicas * 4))
    assert len(model.requests) == len(replicas[0].get().scorings) == 1

    with start_stack(home, environment | {"SPARRING_CALL_RETENTION_DAYS": "0.00001"}, True):
        eventually(lambda: not replicas[0].ids())
