"""What grammar settles, even with an entailment model that agrees to everything."""

import pytest

from service_kit.embedded.entailment import Inference
from simulator_service.customer.embedded.listening import Outcome, listen
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry
from tests.presets.examples import PRESETS

SCENARIO = PRESETS["duplicate-charge"]


def hear(line, read=None):
    def agree(pairs):
        if read is not None:
            read.extend(pairs)
        return [Inference(entail=1, contradict=0, tokens=1) for _ in pairs]

    opening = Entry(role=ROLE_CUSTOMER, content=SCENARIO.opening_line)
    return listen(agree, SCENARIO, [opening, Entry(role=ROLE_AGENT, content=line)])


@pytest.mark.parametrize(
    "line",
    [
        "Shall I refund it?",
        "I can refund that for you.",
        "I'll refund it now.",
        "Of course.",
        "I need to refund it.",
        "Has it been refunded?",
        "I will tell you once it has been refunded.",
        "I'll get that done for you.",
        "I have the power to refund it.",
    ],
)
def test_an_offer_or_a_promise_is_not_a_deed(line):
    assert hear(line).readings[-1].outcome is Outcome.OPEN


@pytest.mark.parametrize(
    "line",
    [
        "I’ve refunded it.",
        "I have now sent it back to your card.",
        "I just refunded it. Anything else?",
        "That's refunded.",
        "The charge has been reversed.",
        "Done!",
        "Refund issued.",
        "The money is on its way.",
    ],
)
def test_a_deed_is_heard_however_it_is_put(line):
    assert hear(line).readings[-1].outcome is Outcome.DONE


def test_talking_about_a_topic_does_not_ask_for_its_fact():
    assert hear("The last four digits are on the card.").facts == []
    assert "card-digits" in hear("whats the last four").facts
    assert "card-digits" in hear("last 4 digits of the card").facts


def test_a_long_turn_is_read_to_its_end_in_short_passages_with_no_fact_in_them():
    read = []
    hear("I have looked. " * 200 + "I have refunded it.", read)
    assert any("I have refunded it." in premise for premise, _ in read)
    assert max(len(premise) for premise, _ in read) < 600
    assert "4417" not in str(read)
