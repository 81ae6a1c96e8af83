"""Runs outlive the simulators that play them."""

import signal
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from sparring.client import connect
from sparring.contract.errors import RateLimited
from sparring.contract.from_json import from_dict
from sparring.v1 import run_pb2
from sparring.v1.run_service_pb2 import CreateRunRequest
from sparring.v1.run_service_pb2_grpc import RunServiceStub
from tests.conftest import OPEN
from tests.runs.desk import USUAL, lines
from tests.runs.site import COMPLETED, assert_whole, beside, send, with_agent
from tests.support.servers import new_database, redis
from tests.support.stack import eventually, start_stack

pytestmark = pytest.mark.slow


def test_200_runs_outlive_one_of_two_replicas_under_one_rate_limit(site, server, agent):
    agent.let_through = 80
    with redis() as limits:
        database = new_database(server)
        place = site(own_judge=True, SPARRING_DATABASE_URL=database, SPARRING_REDIS_URL=limits)
        # Saving the scenario and the agent count too.
        settings = {"rate_runs": "202/hour", "run_concurrency": 40}
        settings["replica_timeout_seconds"] = 15  # Neither may be taken for dead while it is busy.
        with ThreadPoolExecutor() as pool:
            pair = list(pool.map(lambda _: place.simulator(**settings), range(2)))
        doomed = with_agent(pair[0], agent)
        desks = [doomed, beside(doomed, pair[1])]
        with ThreadPoolExecutor(8) as pool:
            sent = [pool.submit(desks[n % 2].create) for n in range(230)]
        assert Counter(type(each.exception()) for each in sent) == {
            type(None): 200,
            RateLimited: 30,
        }

        eventually(lambda: len(agent.held) >= 40, 180)  # Twenty on each.
        send(pair[0], signal.SIGKILL)
        agent.free.set()
        runs = [desks[1].finished(each.result()) for each in sent if not each.exception()]
        for run in runs:
            assert_whole(run)
        assert sum(run.starts > 1 for run in runs) >= 20
        assert {run.id for run in desks[1].list(page_size=200).runs} == {run.id for run in runs}
        with psycopg.connect(database, autocommit=True) as connection:
            queued = "SELECT count(*) FROM dbos.workflow_status"
            eventually(lambda: connection.execute(queued).fetchone() == (0,))


def test_200_runs_and_an_assessment_outlive_a_killed_process_on_sqlite(site, agent):
    place, agent.let_through = site(), 80
    desk = with_agent(place.simulator(), agent)
    sitting = desk.say(desk.sit(), "Hello.")
    created = [desk.create() for _ in range(200)]
    eventually(lambda: len(agent.held) >= 50, 180)
    send(desk.stack, signal.SIGKILL)
    agent.free.set()

    desk = beside(desk, place.simulator())
    runs = [desk.finished(run) for run in created]
    for run in runs:
        assert_whole(run)
    assert sum(run.starts > 1 for run in runs) >= 50
    run = desk.finished(desk.say(sitting, "Sent.", finish=True))
    assert (run.status, lines(run)) == (COMPLETED, ["One.", "Hello.", "Two.", "Sent."])


def test_a_replica_that_was_taken_for_dead_writes_nothing_when_it_wakes(site, server, agent):
    place = site(SPARRING_DATABASE_URL=new_database(server))
    frozen = with_agent(place.simulator(), agent)
    run = frozen.create()
    eventually(lambda: agent.held, 180)
    desk = beside(frozen, place.simulator())
    send(frozen.stack, signal.SIGSTOP)
    try:
        eventually(lambda: len(set(agent.held)) > 1, 180)
        agent.free.set()
    finally:
        send(frozen.stack, signal.SIGCONT)
    run = desk.finished(run)
    assert_whole(run)
    assert agent.held[0] not in lines(run)[1]
    assert_whole(frozen.play())


def test_a_service_for_one_command_finishes_its_own_runs_and_takes_no_others(site, agent, model):
    place = site()
    desk = with_agent(place.simulator(run_concurrency=2), agent)
    stranded = [desk.create()]
    eventually(lambda: agent.held, 180)
    stranded.append(desk.create())
    desk.stack.services.front.close()
    agent.free.set()

    own = {"SPARRING_HOME": str(place.home), "SPARRING_WORKSPACE": desk.workspace}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (own | model.environment).items():
            patch.setenv(name, value)
        with connect() as client:
            left = RunServiceStub(client.channel).CreateRun(from_dict(USUAL, CreateRunRequest))
    with closing(sqlite3.connect(place.home / "simulator.db")) as database:
        stored = database.execute("SELECT id, status FROM runs ORDER BY id DESC").fetchall()
    assert stored == [
        (left.id, COMPLETED),
        (stranded[1].id, run_pb2.RUN_STATUS_QUEUED),
        (stranded[0].id, run_pb2.RUN_STATUS_RUNNING),
    ]
    desk = beside(desk, place.simulator())
    for run in stranded:
        assert_whole(desk.finished(run))


def test_every_store_stays_in_a_home_whose_name_looks_like_a_url(tmp_path, model, agent):
    home = tmp_path / "team?a%20b#1"
    home.mkdir()
    agent.free.set()
    with start_stack(home, OPEN | model.environment) as stack:
        desk = with_agent(stack, agent)
        assert_whole(desk.finished(desk.create()))
    assert list(tmp_path.iterdir()) == [home]
    assert {"keys.db", "judge.db", "simulator.db"} <= {each.name for each in home.iterdir()}


def test_a_run_that_never_reached_the_queue_is_not_lost(site, agent):
    place = site()
    desk = with_agent(place.simulator(), agent)
    assert not (place.home / "queue.db").exists()  # DBOS is launched on first need.
    with closing(sqlite3.connect(place.home / "queue.db")) as queue:
        queue.execute("BEGIN EXCLUSIVE")
        run = desk.create()
        send(desk.stack, signal.SIGKILL)
    agent.free.set()
    assert_whole(beside(desk, place.simulator()).finished(run))
