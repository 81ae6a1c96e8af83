import re

import pytest

from service_kit.facts import revealed_at
from service_kit.masking import mask
from simulator_service.customer.character import broke_character
from sparring.v1.scenario_pb2 import Channel, Difficulty, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER
from tests.presets.examples import PRESETS, conversation

# The words that would give each fact away.
TELLING = {
    "bereavement": {"account-number": "508214", "keepsake": "voicemail|greeting|his voice"},
    "cancel-subscription": {"reason": "ligament|knee|injur|spring"},
    "cancelled-flight": {"booking-reference": "KQ7M2X", "deadline": "sister|wedding"},
    "damaged-order": {"order-number": "73916", "needed-by": "present|mother|birthday|four days"},
    "duplicate-charge": {"card-digits": "4417", "knock-on": "overdraft|35"},
    "formal-complaint": {"losses": "lessons|135", "availability": "Wednesday"},
    "identity-check": {"date-of-birth": "March|1984", "address": "Alder|Dayton"},
    "internet-down": {"router-light": "blinking|orange", "cables": "garden|hedge|frayed"},
    "refund-outside-policy": {"fault": "water|leak", "urgency": "daughter|brunch|Saturday"},
    "renewal-objections": {
        "real-concern": "dispatcher|spreadsheet",
        "decision-maker": "finance|Raj",
    },
    "third-party-caller": {"holder": "moved out|separat|answering"},
    "vulnerable-customer": {
        "what-changed": "husband|widow|pension",
        "at-risk": "oxygen",
        "affordable": "35",
    },
}

every_preset = pytest.mark.parametrize("name", PRESETS)


def test_the_presets_span_every_channel_and_difficulty():
    assert len(PRESETS) == 12
    assert {preset.channel for preset in PRESETS.values()} == set(Channel.values()[1:])
    assert {preset.difficulty for preset in PRESETS.values()} == set(Difficulty.values()[1:])


@every_preset
def test_a_preset_is_ready_to_practise(name):
    preset = PRESETS[name]
    assert preset.id == name
    assert preset.briefing
    assert preset.persona.mood
    assert preset.opening_line
    assert all(criterion.checks for criterion in preset.rubric)


@every_preset
def test_every_hidden_fact_is_worth_finding(name):
    preset = PRESETS[name]
    checks = [check for criterion in preset.rubric for check in criterion.checks]
    rewarded = {check.fact_discovered for check in checks if check.fact_discovered}
    assert rewarded == {fact.id for fact in preset.hidden_facts} != set()


@every_preset
def test_no_other_field_gives_a_fact_away(name):
    shown = Scenario()
    shown.CopyFrom(PRESETS[name])
    for fact in shown.hidden_facts:
        fact.ClearField("wording")
    for fact in PRESETS[name].hidden_facts:
        telling = re.compile(TELLING[name][fact.id], re.I)
        assert telling.search(fact.wording)
        assert not telling.search(str(shown))


@every_preset
def test_a_customers_set_lines_pass_masking_and_stay_in_character(name):
    preset = PRESETS[name]
    wordings = [fact.wording for fact in preset.hidden_facts]
    for line in [preset.opening_line, *preset.objections, *wordings]:
        assert mask(line) == line
        assert broke_character(line) is None


@every_preset
def test_the_good_example_draws_out_every_fact_and_the_dismissive_one_none(name):
    good, dismissive = conversation(name, "good"), conversation(name, "dismissive")
    opener = ROLE_AGENT if PRESETS[name].agent_opens else ROLE_CUSTOMER
    assert good[0].role == dismissive[0].role == opener
    for fact in PRESETS[name].hidden_facts:
        assert revealed_at(fact.wording, good)
        assert not revealed_at(fact.wording, dismissive)
