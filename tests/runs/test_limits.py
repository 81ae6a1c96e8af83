"""How many runs play at once, and for how long."""

import pytest

from fake_model import Answer
from sparring.v1 import run_pb2
from tests.runs.desk import Desk, lines
from tests.runs.site import COMPLETED, SCRIPT, with_agent
from tests.support.stack import eventually

pytestmark = pytest.mark.slow


def test_a_busy_workspace_leaves_room(site, agent):
    stack = site().simulator(run_concurrency=4)
    busy = with_agent(stack, agent)
    for _ in range(6):
        busy.create()
    eventually(lambda: len(agent.held) >= 2, 180)
    assert Desk(stack).furnished().play().status == COMPLETED
    assert len(busy.list(status="queued").runs) == 4


def test_a_slow_run_times_out_and_keeps_what_was_said(site, model):
    model.script = lambda _: Answer(delay=600)
    late = Desk(site().simulator(run_seconds=1)).furnished(scripted_utterances=SCRIPT).play()
    assert (late.status, lines(late)) == (run_pb2.RUN_STATUS_TIMEOUT, SCRIPT[:1])
    assert late.error.message == "The conversation ran past its 1 s."
