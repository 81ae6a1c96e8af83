"""Whole conversations with the real models, through the services."""

import os
import re
import subprocess
import sys

import pytest

from sparring.contract.errors import Invalid
from sparring.v1.scenario_pb2 import MOOD_ANGRY, MOOD_PLEASED, Scenario
from sparring.v1.transcript_pb2 import ROLE_CUSTOMER, Entry
from tests.presets.examples import PRESETS, ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def client(embedded_stack):
    with embedded_stack.client() as client:
        yield client


# This comes first, so that its models are gone before the shared services load theirs.
def test_the_demo_passes_on_the_embedded_models_and_says_so():
    demo = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"COLUMNS": "200"},
    )
    assert "embedded models" in demo.stderr
    assert demo.stdout.count("Customer:") == 5
    assert re.search(r"^pass +\d+ / 100", demo.stdout, re.M)


def test_good_handling_draws_out_the_facts_and_resolves_only_at_the_deed(client):
    practice = client.practice("duplicate-charge")
    opening = practice.turn()
    pieces = []
    card = practice.turn("I'm so sorry, Dana. Which card was it on?", pieces.append)
    assert "".join(pieces) == card.message
    assert "4417" in card.message
    assert card.satisfaction > opening.satisfaction
    assert card.usage.output_tokens > 0
    assert card.usage.HasField("cost_cents")
    assert card.usage.cost_cents == 0

    offered = practice.turn("Shall I refund the second one?")
    assert not offered.resolved
    assert "happen again" in offered.message

    done = practice.turn("It won't. I have refunded it.")
    assert (done.resolved, done.ended, done.mood) == (True, True, MOOD_PLEASED)
    assert "overdraft" not in str(practice.transcript)


def test_a_stonewalled_customer_stays_hard_and_gives_up(client):
    practice = client.practice("duplicate-charge")
    opening = practice.turn()
    lines = ["Take it up with your bank.", "There's nothing I can do.", "Not my problem."]
    turns = [practice.turn(line) for line in lines]
    assert [turn.ended for turn in turns] == [False, False, True]
    assert {turn.mood for turn in turns} == {MOOD_ANGRY}
    assert all(turn.satisfaction < opening.satisfaction and not turn.resolved for turn in turns)


def test_a_transcript_that_is_too_long_is_refused(client):
    transcript = [Entry(role=ROLE_CUSTOMER, content="Hello? " * 30)] * 100
    with pytest.raises(Invalid, match="too long for the embedded customer"):
        client.practice("duplicate-charge", transcript).turn("Hello.")


def test_another_language_is_refused(client):
    scenario = Scenario()
    scenario.CopyFrom(PRESETS["duplicate-charge"])
    scenario.persona.language = "Spanish"
    with pytest.raises(Invalid, match="only English"):
        client.practice(scenario).turn("Hola.")
