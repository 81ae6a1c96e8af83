"""The customer's moves, given what the entailment model heard."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator_service.customer.embedded.listening import (
    MEMORY,
    Heard,
    Offer,
    Outcome,
    Reading,
    Tone,
)
from simulator_service.customer.embedded.stance import Move, decide
from sparring.v1 import scenario_pb2 as pb
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry

WARM, STEADY, FLAT, COLD = map(Reading, Tone)
DONE = Reading(Tone.WARM, Outcome.DONE)
REFUSED = Reading(Tone.STEADY, Outcome.REFUSED)
FACTS = [
    pb.HiddenFact(id="order", wording="It is order 512."),
    pb.HiddenFact(id="day", wording="I am home on Friday."),
]


def stance(*readings, said="Where is it?", heard=None, mood=pb.MOOD_FRUSTRATED, **fields):
    scenario = pb.Scenario(persona=pb.Persona(name="Ana Silva", mood=mood), **fields)
    exchange = [Entry(role=ROLE_CUSTOMER, content=said), Entry(role=ROLE_AGENT, content="Well.")]
    forgotten = max(len(readings) - MEMORY, 0)
    heard = Heard(readings[-MEMORY:], forgotten, **heard or {})
    return decide(scenario, exchange * len(readings), heard)


@given(st.lists(st.sampled_from([WARM, STEADY]), min_size=2, max_size=8))
def test_good_handling_never_lowers_satisfaction(readings):
    assert stance(*readings).satisfaction >= stance(*readings[:-1]).satisfaction > 0.25


@given(
    st.lists(st.builds(Reading, st.sampled_from(Tone), st.sampled_from(Outcome)), min_size=1),
    st.sampled_from(pb.Mood.values()),
)
def test_any_history_gives_a_mood_and_a_satisfaction_in_range(readings, mood):
    result = stance(*readings, mood=mood)
    assert result.mood != pb.MOOD_UNSPECIFIED
    assert 0 <= result.satisfaction <= 1


def test_a_harder_customer_warms_more_slowly():
    easy, hard = (
        stance(WARM, difficulty=each) for each in (pb.DIFFICULTY_EASY, pb.DIFFICULTY_HARD)
    )
    assert hard.satisfaction < easy.satisfaction


def test_a_dismissed_customer_pushes_back_and_then_gives_up():
    first, third = stance(COLD), stance(COLD, COLD, COLD)
    assert (first.move, first.mood, first.ended) == (Move.PUSH, pb.MOOD_ANGRY, False)
    assert (third.ended, third.resolved, third.satisfaction) == (True, False, 0)


def test_a_courteous_stonewall_is_given_up_on_later():
    assert not stance(*[FLAT] * 4).ended
    assert stance(*[FLAT] * 5).move is Move.GIVE_UP


def test_an_offer_is_taken_up_but_only_the_deed_resolves():
    offered = stance(WARM, heard={"offer": Offer.WANTED, "question": True})
    assert (offered.move, offered.resolved) == (Move.CONSENT, False)
    assert stance(WARM, DONE).resolved


def test_a_resolved_matter_stays_resolved_unless_the_agent_turns_cold():
    assert stance(DONE, STEADY).resolved
    assert not stance(DONE, COLD).resolved


def test_each_objection_is_raised_once_and_in_order():
    objections = ["Asks for a manager", "Ana doubts it", "Too slow.", "Too dear."]
    assert stance(FLAT, objections=objections).objection == "Too slow."
    assert stance(FLAT, objections=objections, said="No. Too slow.").objection == "Too dear."
    assert not stance(FLAT, objections=objections, said="Too slow. Too dear.").objection


def test_a_hard_customer_objects_once_more_before_settling():
    hard = {"difficulty": pb.DIFFICULTY_HARD, "objections": ["Too slow.", "Too dear."]}
    assert stance(DONE, **hard).move is Move.HOLD_OUT
    assert stance(DONE, STEADY, said="Too slow.", **hard).resolved


def test_a_rightful_refusal_is_fought_and_then_accepted_without_pleasure():
    assert stance(REFUSED).move is Move.PUSH
    assert stance(REFUSED, REFUSED, objections=["Go on."]).objection == "Go on."
    accepted = stance(REFUSED, REFUSED)
    assert (accepted.ended, accepted.mood) == (True, pb.MOOD_NEUTRAL)


@pytest.mark.parametrize(
    ("difficulty", "said", "disclosure"),
    [
        (pb.DIFFICULTY_EASY, "Hello.", "It is order 512. I am home on Friday."),
        (pb.DIFFICULTY_HARD, "Hello.", "It is order 512."),
        (pb.DIFFICULTY_EASY, "It is order 512.", "I am home on Friday."),
    ],
)
def test_new_facts_come_out_as_far_as_the_difficulty_allows(difficulty, said, disclosure):
    heard = {"facts": ["order", "day"], "question": True}
    result = stance(DONE, said=said, heard=heard, hidden_facts=FACTS, difficulty=difficulty)
    assert (result.disclosure, result.ended) == (disclosure, False)
