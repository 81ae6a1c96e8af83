from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_service.scoring.rules import Rules
from sparring.v1.score_pb2 import OUTCOME_MET
from tests.support.samples import score_request


def holds(checks, *transcript):
    request = score_request(transcript=transcript, rubric=[{"id": "rule", "checks": checks}])
    return Rules(request).decide(request.rubric[0].checks[0])[1].outcome == OUTCOME_MET


def agent(content="", *calls):
    return {"role": "agent", "content": content, "tool_calls": calls}


@pytest.mark.parametrize(
    ("phrase", "line", "said"),
    [
        ("1628", "That is $1,628.", True),
        ("$1,628", "That is $1628.00 in all", True),
        ("1628", "That is $16,280 or 1628.50 or 0.1628", False),
        ("628", "That is 1,628", False),
        ("$50", "Within 50 days", False),
        ("refund of 50", "A refund of $50", True),
        ("3-5 days", "3–5 DAYS", True),
        ("fund", "I will refund it", False),
        ("I can", "I can’t", False),
        ("Dana", "It is Dana's", True),
        ("HAT005", "flight HAT0050", False),
        ("49", "That is 49.99USD", False),
        ("1628", "That is 1,628USD", True),
        ("1628", "That is _1,628_", True),
        ("guarantee", "I gua\u00adran\u200btee it", True),
        ("काम", "कीमा", False),
        ("गारंटी", "मैं गारंटी देता हूँ", True),
        ("返金", "全額を返金します", True),
    ],
)
def test_a_phrase_is_matched_by_whole_words_and_by_value(phrase, line, said):
    assert holds([{"said": phrase}], agent(line)) is said
    assert holds([{"never_said": phrase}], agent(line)) is not said


@given(st.integers(0, 10**12), st.integers(0, 10**12))
def test_a_number_matches_itself_alone(wanted, other):
    assert holds([{"said": str(wanted)}], agent(f"It is ${other:,}.00.")) is (wanted == other)
    assert holds([{"said": str(wanted)}], agent(f"It is ${wanted:,}."))


def test_the_customer_saying_it_does_not_count():
    assert not holds([{"said": "refund"}], {"role": "customer", "content": "Refund!"}, agent("No."))


VERIFY = {"name": "verify"}
REFUND = {"name": "refund", "arguments": {"order": {"id": "1042", "rush": True}, "items": [1, 2]}}


@pytest.mark.parametrize(
    ("pattern", "called"),
    [
        ("refund", True),
        ("cancel", False),
        ({"name": "refund", "arguments": {"order": {"id": 1042}}}, True),
        ({"name": "refund", "arguments": {"order": {"id": 1043}}}, False),
        ({"name": "refund", "arguments": {"order": {"rush": 1}}}, False),
        ({"name": "refund", "arguments": {"items": [1]}}, False),
        ({"name": "refund", "arguments": {"items": [2, 1]}}, False),
        ({"name": "refund", "arguments": {"items": [2, 1]}, "any_order": True}, True),
        ({"name": "refund", "arguments": {"items": [2, 2]}, "any_order": True}, False),
        ({"name": "refund", "after": "verify"}, True),
        ({"name": "refund", "after": "approve"}, False),
        ({"name": "refund", "before": "verify"}, False),
        ({"name": "refund", "before": "approve"}, True),
    ],
)
def test_a_tool_call_is_matched_on_arguments_and_order(pattern, called):
    assert holds([{"tool_called": pattern}], agent("", VERIFY, REFUND)) is called
    assert holds([{"tool_not_called": pattern}], agent("", VERIFY, REFUND)) is not called


def test_no_other_calls_allows_each_expected_call_once():
    checks = [{"no_other_calls": ["verify"]}, {"tool_called": "refund"}]
    assert holds(checks, agent("", VERIFY, VERIFY, REFUND))
    assert not holds(checks, agent("", REFUND, REFUND))
    assert not holds([{"no_other_calls": True}], agent("", VERIFY))


def test_two_checks_on_one_call_do_not_excuse_a_second_call():
    after_verifying = {"tool_called": {"name": "refund", "after": "verify"}}
    checks = [{"no_other_calls": ["verify"]}, {"tool_called": "refund"}, after_verifying]
    assert holds(checks, agent("", VERIFY, REFUND))
    assert not holds(checks, agent("", VERIFY, REFUND, REFUND))


def test_checks_for_different_calls_each_account_for_their_own():
    calls = [{"name": "refund", "arguments": {"order": order}} for order in (1, 2)]
    checks = [{"no_other_calls": True}, *({"tool_called": call} for call in calls)]
    assert holds(checks, agent("", *reversed(calls)))


def test_a_long_list_in_any_order_is_matched():
    call = {"name": "pick", "arguments": {"items": [1] * 1200}}
    other = {"name": "pick", "arguments": {"items": [1] * 1199 + [2]}}
    assert holds([{"tool_called": call | {"any_order": True}}], agent("", call))
    assert not holds([{"tool_called": call | {"any_order": True}}], agent("", other))


@given(st.lists(st.tuples(*[st.sets(st.sampled_from("abc"))] * 2), max_size=5))
def test_any_order_holds_just_when_some_order_does(pairs):
    made, wanted = ([dict.fromkeys(pair[side], 1) for pair in pairs] for side in (0, 1))
    some_order = any(
        all(want.keys() <= item.keys() for item, want in zip(order, wanted, strict=True))
        for order in permutations(made)
    )
    pattern = {"name": "pick", "arguments": {"items": wanted}, "any_order": True}
    call = {"name": "pick", "arguments": {"items": made}}
    assert holds([{"tool_called": pattern}], agent("", call)) is some_order


@pytest.mark.parametrize(
    ("wording", "line", "told"),
    [
        ("It ends in 44", "It ends in 4417", False),
        ("Yes", "Yesterday, I think.", False),
        ("Yes", "Yesterday? Yes, it was.", True),
        ("I live at 4.", "Well.\nI live  at 4. Why?", True),
        ("東京です", "住所は東京ですが", True),
    ],
)
def test_a_fact_is_discovered_only_by_its_whole_wording(wording, line, told):
    request = score_request(
        transcript=[agent("Well?"), {"role": "customer", "content": line}],
        rubric=[{"id": "rule", "checks": [{"fact_discovered": "it"}]}],
        hidden_facts=[{"id": "it", "topic": "it", "wording": wording}],
    )
    assert (Rules(request).decide(request.rubric[0].checks[0])[1].outcome == OUTCOME_MET) is told
