import itertools
import threading
from contextlib import ExitStack

import pytest

from tests.runs.desk import Desk, webhook
from tests.runs.site import SCRIPT, Site
from tests.support.servers import postgres


@pytest.fixture
def desk(stack):
    """An owner in a new workspace that has a two-turn scenario and a prompt agent, `bot`."""
    return Desk(stack).furnished()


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
            reply.free.wait()
        return f"{body['message']} {body['session_id']}"

    arrivals = itertools.count()
    reply.held, reply.free, reply.let_through = [], threading.Event(), 0
    with webhook(reply) as reply.spec:
        yield reply
        reply.free.set()
