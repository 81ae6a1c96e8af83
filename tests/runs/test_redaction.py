import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator_service.runs.redaction import Redactor
from sparring.contract.to_json import to_dict
from sparring.v1.scenario_pb2 import Scenario
from tests.support.samples import entries

FICTION, REAL = "4111 1111 1111 1111", "5555 5555 5555 4444"
redact = Redactor(Scenario(briefing=f"Card:\n{FICTION}. PIN:\n4417. Order 99123456."))


def redacted(text):
    return redact(entries([{"role": "agent", "content": text}]))[0].content


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        (f"{FICTION} or {REAL}?", f"{FICTION} or [CARD_NUMBER]?"),
        (f"{FICTION} {REAL}", f"{FICTION} [CARD_NUMBER]"),
        (f"4111 1111 4555 1142 {REAL}", "[CARD_NUMBER] [CARD_NUMBER]"),
        ("Use 4111-1111-1111-1111", "Use 4111-1111-1111-1111"),
        ("PIN 1234, not PIN 4417.", "PIN [PIN], not PIN 4417."),
        ("[NOTE] PIN 4417", "[NOTE] PIN 4417"),
    ],
)
def test_only_the_scenarios_own_secrets_are_spared(said, stored):
    assert redacted(said) == stored


def test_tool_calls_are_treated_alike():
    call = {"name": "pay", "arguments": {"pin": 4417, "cards": [FICTION, REAL]}, "result": REAL}
    (entry,) = redact(entries([{"role": "agent", "tool_calls": [call]}]))
    assert to_dict(entry.tool_calls[0]) == call | {
        "arguments": {"pin": 4417, "cards": [FICTION, "[CARD_NUMBER]"]},
        "result": "[CARD_NUMBER]",
    }


@given(
    st.lists(st.sampled_from([FICTION, REAL, "PIN 4417", "PIN 8080", "[PIN]", "so"]), min_size=1)
)
def test_no_other_secret_survives_and_a_second_pass_changes_nothing(parts):
    stored = redacted(" and ".join(parts))
    masked = {REAL: "[CARD_NUMBER]", "PIN 8080": "PIN [PIN]"}
    assert stored == " and ".join(masked.get(part, part) for part in parts)
    assert redacted(stored) == stored
