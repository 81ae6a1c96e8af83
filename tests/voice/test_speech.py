"""Real speech both ways, with the example agent and its scenario, on the virtual clock."""

import io
import re
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from examples.voice_agent import agent
from simulator_service.conversation import Conversation, ScriptedCustomer
from simulator_service.voice.phone import Phone
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.from_json import from_dict
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT
from tests.voice.clock import on_virtual_time

pytestmark = pytest.mark.slow

PLANTED = 3


def example(name):
    return yaml.safe_load(Path(agent.__file__).with_name(name).read_text())


def played(dialect, manners):
    scenario = from_dict(example("scenario.yaml"), Scenario)
    socket = {"url": f"ws://localhost/{dialect}?{manners}", "dialect": dialect}
    spec = from_dict(example("agent.yaml") | {"socket": socket}, AgentSpec)
    conversation = Conversation()

    async def caller():
        call = await Phone(VoiceSettings()).prepare(spec, scenario, "piper")
        await call.play(conversation, ScriptedCustomer(scenario.scripted_utterances), False)
        return call.voice_turns()

    with redirect_stdout(io.StringIO()) as log:
        turns = on_virtual_time(agent.take_call, caller)
    said = " ".join(each.content for each in conversation.transcript if each.role == ROLE_AGENT)
    return SimpleNamespace(turns=turns, said=said.lower(), log=log.getvalue())


@pytest.fixture(scope="module")
def yielding():
    return played("twilio", f"delay={PLANTED}")


@pytest.fixture(scope="module")
def stubborn():
    return played("pcm", "talk_through")


def test_each_side_understands_the_other(yielding, stubborn):
    for call in (yielding, stubborn):
        # The agent says these only if it has recognised "twice", and then "when".
        assert re.search("sorry.*business days", call.said), call.log


def test_a_planted_delay_is_measured_within_50_ms(yielding):
    delays = [turn.response_delay_seconds for turn in yielding.turns]
    assert delays == pytest.approx([PLANTED] * 3, abs=0.05)


def test_an_agent_that_yields_is_told_from_one_that_talks_through(yielding, stubborn):
    assert yielding.turns[0].yielded
    assert stubborn.turns[0].HasField("yielded")
    assert not stubborn.turns[0].yielded
    assert yielding.turns[0].overlap_seconds < stubborn.turns[0].overlap_seconds
    assert "refunded" not in yielding.said
    assert "refunded" in stubborn.said
