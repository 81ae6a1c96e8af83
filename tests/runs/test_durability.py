"""Simulators as processes of their own, which are killed, frozen and cut off."""

import itertools
import secrets
import signal
import socket
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from urllib.parse import urlsplit

import psycopg
import pytest

from fake_model import Answer
from service_kit.access.roles import JUDGE
from sparring.client import connect
from sparring.contract.errors import JudgeUnavailable, RateLimited, Unavailable
from sparring.contract.from_json import from_dict
from sparring.v1 import run_pb2
from sparring.v1.run_service_pb2 import CreateRunRequest
from sparring.v1.run_service_pb2_grpc import RunServiceStub
from tests.conftest import OPEN
from tests.runs.desk import USUAL, Desk, lines, webhook
from tests.support.servers import new_database, postgres, redis
from tests.support.stack import eventually, free_port, start_simulator, start_stack

pytestmark = pytest.mark.slow

COMPLETED = run_pb2.RUN_STATUS_COMPLETED
WAITING = "runs wait for the database"
SCRIPT = ["One.", "Two.", "Three."]


class Site:
    """A judge, and any number of simulators that share its key store."""

    def __init__(self, exits, home, environment, judge=None):
        self.exits, self.home, self.judge = exits, home, judge
        own = {"SPARRING_REPLICA_TIMEOUT_SECONDS": "3", "SPARRING_JUDGE_PORT": str(free_port())}
        self.environment = OPEN | own | environment
        if judge:
            self.environment["SPARRING_KEYS_DATABASE_URL"] = f"sqlite:///{judge.home}/keys.db"
        else:
            self.start_judge()
        self.environment |= {
            "JUDGE_API_BASE_URL": str(self.judge.services.judge.address),
            "JUDGE_API_TOKEN": self.judge.key("", scopes=[JUDGE]),
        }

    def start_judge(self):
        self.judge = self.exits.enter_context(start_stack(self.home, self.environment, True))

    def simulator(self, **settings):
        named = {f"SPARRING_{name.upper()}": str(value) for name, value in settings.items()}
        stack = self.exits.enter_context(start_simulator(self.home, self.environment | named))
        return replace(stack, keys=self.judge.keys)


@pytest.fixture
def site(tmp_path, model, shared_stack):
    """A judge is slow to start, so a site borrows the shared one unless the test bears on it."""

    def make(own_judge=False, **environment):
        judge = None if own_judge else shared_stack
        return Site(exits, tmp_path, model.environment | environment, judge)

    with ExitStack() as exits:
        yield make


@pytest.fixture(scope="module")
def server():
    with postgres() as url:
        yield url


@pytest.fixture
def agent():
    """A deployed agent that names its session in each line, and can be held before its second."""

    def reply(body):
        if body["message"] == SCRIPT[1] and next(arrivals) >= reply.let_through:
            reply.held.append(body["session_id"])
            reply.free.wait(120)
        return f"{body['message']} {body['session_id']}"

    arrivals = itertools.count()
    reply.held, reply.free, reply.let_through = [], threading.Event(), 0
    with webhook(reply) as reply.spec:
        yield reply
        reply.free.set()


def with_agent(stack, agent):
    desk = Desk(stack)
    desk.save(scripted_utterances=SCRIPT)
    desk.register("bot", **agent.spec)
    return desk


def beside(desk, stack):
    return Desk(stack, workspace=desk.workspace)


def send(stack, number):
    stack.services.front.process.send_signal(number)


def assert_whole(run):
    """Scored, with each line once, and all of the agent's from one session."""
    session = lines(run)[1].split()[-1]
    assert lines(run) == [said for line in SCRIPT for said in (line, f"{line} {session}")]
    assert run.status == COMPLETED


def test_200_runs_outlive_one_of_two_replicas_under_one_rate_limit(site, server, agent):
    agent.let_through = 80
    with redis() as limits:
        database = new_database(server)
        place = site(own_judge=True, SPARRING_DATABASE_URL=database, SPARRING_REDIS_URL=limits)
        # Saving the scenario and the agent count too.
        settings = {"rate_runs": "202/hour", "run_concurrency": 40}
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
    eventually(lambda: agent.held)
    desk = beside(frozen, place.simulator())
    send(frozen.stack, signal.SIGSTOP)
    try:
        eventually(lambda: len(set(agent.held)) > 1, 60)
        agent.free.set()
    finally:
        send(frozen.stack, signal.SIGCONT)
    run = desk.finished(run)
    assert_whole(run)
    assert agent.held[0] not in lines(run)[1]
    assert_whole(frozen.play())


def test_no_table_holds_a_deleted_run_on_postgresql(site, server, model):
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


def test_a_busy_workspace_leaves_room_and_a_slow_run_times_out(site, agent):
    stack = site().simulator(run_concurrency=4, run_seconds=8)
    busy = with_agent(stack, agent)
    flood = [busy.create() for _ in range(20)]
    eventually(lambda: len(agent.held) >= 2)
    assert Desk(stack).furnished().play().status == COMPLETED
    assert busy.get(flood[-1]).status == run_pb2.RUN_STATUS_QUEUED
    late = busy.finished(flood[0])
    assert (late.status, len(late.transcript)) == (run_pb2.RUN_STATUS_TIMEOUT, 3)
    assert late.error.message == "The conversation ran past its 8 s."


def test_with_the_judge_down_new_runs_are_refused_and_finished_ones_are_kept(site, agent):
    place = site(own_judge=True)
    desk = with_agent(place.simulator(judge_patience_seconds=1), agent)
    run = desk.create()
    eventually(lambda: agent.held)
    place.judge.services.front.close()
    with pytest.raises(JudgeUnavailable):
        desk.create()
    agent.free.set()
    assert desk.finished(run).error.reason == "JUDGE_UNAVAILABLE"

    def scored():
        with suppress(JudgeUnavailable):
            return desk.score(run)

    place.start_judge()
    assert_whole(eventually(scored))
    assert len(agent.held) == 1


@contextmanager
def relay(listen, target):
    """Pass connections on from one loopback port to another. Leaving cuts them all."""
    sockets = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                pair = [listener.accept()[0], socket.create_connection(("127.0.0.1", target))]
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    listener = socket.create_server(("127.0.0.1", listen))
    threading.Thread(target=accept, daemon=True).start()
    yield
    for each in (listener, *sockets):
        with suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)


def test_accepted_runs_wait_out_the_database_and_redis(site, server, agent):
    database, ports = new_database(server), (free_port(), free_port())
    place = site(own_judge=True, SPARRING_DATABASE_URL=database)
    with redis() as limits:

        @contextmanager
        def connected():
            with relay(ports[0], urlsplit(server).port), relay(ports[1], urlsplit(limits).port):
                yield

        with connected():
            stack = place.simulator(
                database_url=database.replace(f":{urlsplit(server).port}/", f":{ports[0]}/"),
                redis_url=f"redis://127.0.0.1:{ports[1]}",
                run_concurrency=2,
            )
            desk = with_agent(stack, agent)
            created = [desk.create(), desk.create()]
            eventually(lambda: agent.held)
        with pytest.raises(Unavailable):
            desk.create()
        agent.free.set()
        eventually(lambda: stack.log.count(WAITING) > 10)

        def listed():
            with suppress(Unavailable):
                return desk.list().runs

        with connected():
            assert len(eventually(listed)) == 2
            for run in map(desk.finished, created):
                assert_whole(run)
                assert run.starts == 1
        outages = stack.log.count(WAITING)
        eventually(lambda: stack.log.count(WAITING) > outages + 3)
        send(stack, signal.SIGTERM)
        assert stack.services.front.process.wait(120) == 0


def test_a_service_for_one_command_finishes_its_own_runs_and_takes_no_others(site, agent, model):
    place = site()
    desk = with_agent(place.simulator(run_concurrency=2), agent)
    stranded = [desk.create(), desk.create()]
    eventually(lambda: agent.held)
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
