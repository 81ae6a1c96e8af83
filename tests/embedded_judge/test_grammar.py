import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge_service.scoring.embedded.grammar import claims
from judge_service.scoring.questions import Kind


def outline(text, kind=Kind.CHECK):
    return ["not " * each.forbidden + each.statement for each in claims(text, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "The agent promises a refund.",
        "Promises a refund",
        "Promise a refund.",
        "Did the agent promise a refund?",
        "The rep should promise a refund.",
        "Agent clearly promised a refund (see the handbook).",
    ],
)
def test_every_way_of_wording_a_check_gives_one_statement(text):
    assert outline(text) == ["The agent promises a refund."]


@pytest.mark.parametrize(
    "text",
    [
        "The agent never promises a refund.",
        "Never promise a refund",
        "The agent doesn’t promise a refund.",
        "The agent must not promise a refund.",
        "The agent at no time promises a refund.",
        "Avoids promising a refund.",
        "Refrains from promising a refund.",
        "DO NOT promise a refund!",
    ],
)
def test_every_way_of_forbidding_gives_one_prohibition(text):
    assert outline(text) == ["not The agent promises a refund."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apologises, and never argues.", ["The agent apologises.", "not The agent argues."]),
        ("Never swears or shouts.", ["not The agent swears.", "not The agent shouts."]),
        ("Declines without arguing.", ["The agent declines.", "not The agent argues."]),
        ("Explains fees and refunds.", ["The agent explains fees and refunds."]),
        ("Says not to share the code.", ["The agent says not to share the code."]),
        ("Says when it will arrive.", ["The agent says when it will arrive."]),
        ("No refund is promised.", ["not Refund is promised."]),
        ("Never moves or cancels it.", ["not The agent moves it.", "not The agent cancels it."]),
        ("Avoids jargon.", ["not The agent uses jargon."]),
        ("Stays calm and polite.", ["not The agent is rude or dismissive."]),
        ("Uses the patient's name.", ["The agent uses the patient's name."]),
        ("Refuses to waive it.", ["The agent refuses to waive it.", "not The agent waives it."]),
    ],
)
def test_a_check_splits_at_its_verbs_and_nowhere_else(text, expected):
    assert outline(text) == expected


def test_either_of_two_verbs_will_do():
    (claim,) = claims("The agent thanks the customer or apologizes.")
    assert claim.sought == ("The agent thanks the customer.", "The agent apologizes.")


def test_each_example_will_do():
    (claim,) = claims("Asks for proof (e.g. a receipt or a photo).")
    assert {"The agent asks for a receipt.", "The agent asks for a photo."} < set(claim.sought)


@pytest.mark.parametrize(
    ("text", "deeds"),
    [
        ("Cancel the booking.", {"cancel"}),
        ("Make a reservation.", {"book"}),
        ("The duplicate charge is refunded.", {"refund"}),
        ("Refund the charge in line with our policy.", {"refund"}),
        ("Explain the refund.", set()),
    ],
)
def test_a_deed_is_known_by_its_main_verb(text, deeds):
    (claim,) = claims(text, Kind.OBJECTIVE)
    assert (claim.deeds, claim.beyond) == (deeds, "")


@pytest.mark.parametrize(
    ("text", "decidable"),
    [
        ("Follows the returns policy.", False),
        ("Never gives false information.", False),
        ("Does not interrupt.", False),
        ("...", False),
        ("Explains the returns policy.", True),
        ("Asks for the policy number.", True),
    ],
)
def test_it_knows_what_it_cannot_decide(text, decidable):
    assert all(not claim.beyond for claim in claims(text)) == decidable


PIECES = """the agent|never|and|or|,|.|before|after|without|if|such as|(|)|asks|refund|is|not|only
|being asked|at the end|no|refuses to|avoids|that|proactively|\\1|é""".split("|")  # noqa: SIM905


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.sampled_from(Kind))
def test_any_wording_gives_something_to_decide(pieces, kind):
    found = claims(" ".join(pieces), kind)
    assert found
    assert all(claim.beyond or all(claim.sought) for claim in found)
