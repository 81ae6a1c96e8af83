import secrets
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

import simulator_service
from fake_model import Answer
from service_kit.storage.database import Database
from simulator_service.runs.replicas import Replica
from tests.runs.desk import Desk
from tests.support.servers import new_database

pytestmark = pytest.mark.slow


def test_no_table_holds_a_deleted_run(site, server, model):
    database, marker = new_database(server), secrets.token_hex(8)
    desk = Desk(site(own_judge=True, SPARRING_DATABASE_URL=database).simulator()).furnished()
    model.script = lambda request: Answer(marker) if request.kind == "agent" else None

    def tables_holding():
        with psycopg.connect(database) as connection:
            names = connection.execute(
                "SELECT schemaname || '.' || tablename FROM pg_tables"
                " WHERE schemaname IN ('public', 'dbos')"
            ).fetchall()
            rows = {n: connection.execute(f"SELECT * FROM {n}").fetchall() for (n,) in names}
        return {name for name, found in rows.items() if marker in repr(found)}

    run = desk.play(seed=1, agent_prompt=marker)
    copy = desk.play(seed=1, agent_prompt=marker)
    assert (copy.replayed, tables_holding()) == (True, {"public.runs", "public.run_replies"})
    desk.finished(desk.say(desk.sit(), "Sent.", finish=True))
    assert desk.stack.http(desk.key).get("/api/v1/assessments").json()["assessments"][0]["passes"]
    for path in ("runs/%00", "runs?pageToken=%00", "scenarios/%00", "scenarios?pageToken=%00"):
        assert desk.stack.http(desk.key).get(f"/api/v1/{path}").status_code in (404, 422)
    desk.delete(run)
    desk.delete(copy)
    assert tables_holding() == set()


async def test_a_replica_that_froze_in_the_middle_of_a_beat_is_taken_for_dead(server):
    url, migrations = new_database(server), Path(simulator_service.__file__).with_name("migrations")
    with closing(Database("simulator", url, migrations)) as database, psycopg.connect(url) as beat:
        watcher, frozen = Replica(database, timeout=0), Replica(database, timeout=0)
        await frozen.beat()
        beat.execute("UPDATE replicas SET beats = beats + 1")
        assert frozen.id in await watcher.living()
        assert await watcher.living() == {watcher.id}
