"""Runs wait out a judge, a database and Redis that are down."""

import signal
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from sparring.contract.errors import JudgeUnavailable, Unavailable
from tests.runs.ports import reserved_port
from tests.runs.site import assert_whole, relay, send, with_agent
from tests.support.servers import new_database, redis
from tests.support.stack import eventually

pytestmark = pytest.mark.slow

WAITING = "runs wait for the database"


def test_with_the_judge_down_new_runs_are_refused_and_finished_ones_are_kept(site, agent):
    place = site(own_judge=True)
    desk = with_agent(place.simulator(judge_patience_seconds=1), agent)
    run = desk.create()
    eventually(lambda: agent.held, 180)
    place.judge.services.front.close()
    with pytest.raises(JudgeUnavailable):
        desk.create()
    agent.free.set()
    assert desk.finished(run).error.reason == "JUDGE_UNAVAILABLE"

    def scored():
        with suppress(JudgeUnavailable):
            return desk.score(run)

    place.start_judge()
    assert_whole(eventually(scored, 180))
    assert len(agent.held) == 1


def test_accepted_runs_wait_out_the_database_and_redis(site, server, agent):
    database = new_database(server)
    place = site(own_judge=True, SPARRING_DATABASE_URL=database)
    ports = [place.exits.enter_context(reserved_port()) for _ in range(2)]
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
            eventually(lambda: agent.held, 180)
        with pytest.raises(Unavailable):
            desk.create()
        agent.free.set()
        eventually(lambda: stack.log.count(WAITING) > 10)

        def listed():
            with suppress(Unavailable):
                return desk.list().runs

        with connected():
            assert len(eventually(listed, 180)) == 2
            for run in map(desk.finished, created):
                assert_whole(run)
                assert run.starts == 1
        outages = stack.log.count(WAITING)
        eventually(lambda: stack.log.count(WAITING) > outages + 3)
        send(stack, signal.SIGTERM)
        assert stack.services.front.process.wait(120) == 0
