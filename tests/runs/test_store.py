import random
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sa

import simulator_service
from service_kit.storage.database import Database
from simulator_service.runs import lifecycle
from simulator_service.runs.recordings import Recordings
from simulator_service.runs.replicas import Replica
from simulator_service.runs.settings import RunSettings
from simulator_service.runs.store import Attempt, Record, RunStore
from simulator_service.runs.tables import runs
from sparring.contract.errors import Invalid, NotFound
from sparring.v1.run_pb2 import RUN_STATUS_QUEUED, TARGET_KIND_HUMAN_REP, Run
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry
from tests.support.stack import files_holding


@pytest.fixture
def store(tmp_path):
    migrations = Path(simulator_service.__file__).with_name("migrations")
    with closing(Database("simulator", f"sqlite:///{tmp_path}/runs.db", migrations)) as database:
        yield RunStore(database)


async def add(store, mark="x"):
    run = Run(id=lifecycle.new_id(), status=RUN_STATUS_QUEUED, target_kind=TARGET_KIND_HUMAN_REP)
    run.target_id = run.scenario_id = run.scenario_title = mark
    await store.add(Record("w", run, Scenario(title=mark)), request_digest="", owed_by="a")
    return run.id


async def test_a_superseded_attempt_can_write_nothing(store):
    first = Attempt(await add(store), 0)
    for replica in ("b", "c"):  # Both take the first holder for dead, and one of them wins.
        await store.supersede([first], replica)
    second = first._replace(number=1)
    assert await store.owed() == [(second, "w", "b")]
    assert await store.current([first, second]) == {second}
    with pytest.raises(NotFound):
        await store.change(first.run_id, first.holds, lifecycle.begin)


async def test_a_delete_leaves_nothing_where_sqlite_has_moved_rows_about(store, tmp_path):
    chance = random.Random(1)
    marks = {await add(store, mark): mark for mark in ["-gone", "-kept", "-gone"] * 100}
    for run_id in chance.sample(list(marks), 150):
        said = [Entry(content=marks[run_id] * chance.randint(1, 600))]
        await store.change(run_id, sa.true(), partial(lifecycle.set_transcript, entries=said))
    *most, last = (run_id for run_id, mark in marks.items() if mark == "-gone")
    with store.database.transaction() as connection:
        connection.execute(runs.delete().where(runs.c.id.in_(most)))
    await store.delete(last)
    assert files_holding("-gone", tmp_path) == []
    assert files_holding("-kept", tmp_path)


async def test_a_replica_lives_while_it_beats(store):
    watcher, other = Replica(store.database, timeout=0), Replica(store.database, timeout=0)
    for _ in range(2):
        await other.beat()
        assert other.id in await watcher.living()
    assert await watcher.living() == {watcher.id}


async def test_a_recording_comes_back_whole_until_it_is_removed(tmp_path):
    recordings, wav = Recordings(RunSettings(home=tmp_path)), random.Random(1).randbytes(600_000)
    await recordings.save("run", 1, wav)
    assert b"".join([piece async for piece in recordings.read("run", 1)]) == wav
    for _ in range(2):
        await recordings.remove("run")
    assert list((tmp_path / "recordings").iterdir()) == []


def test_storage_that_has_no_driver_is_refused_at_the_start():
    with pytest.raises(Invalid, match="SPARRING_RECORDINGS_URL"):
        Recordings(RunSettings(recordings_url="nonesuch://bucket"))
