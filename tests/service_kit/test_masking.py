import random
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from service_kit.masking import mask, mask_transcript
from sparring.contract.to_json import to_dict
from tests.support.samples import entries

SPOKEN_CARD = " ".join(["four", *["one"] * 15])
GAPS = [" ", ", ", " - "]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("It is 4111-1111-1111-1111.", "It is [CARD_NUMBER]."),
        ("4111 1111 1111 1111 12/27", "[CARD_NUMBER] 12/27"),
        ("order 12 3782 822463 10005", "order 12 [CARD_NUMBER]"),
        ("4111, 1111, 1111, 1111", "[CARD_NUMBER]"),
        (f"sure, {SPOKEN_CARD}", "sure, [CARD_NUMBER]"),
        ("the CVV is 123", "the CVV is [SECURITY_CODE]"),
        ("My PIN: 4821.", "My PIN: [PIN]."),
        ("my password is hunter2.", "my password is [PASSWORD]."),
        ("SSN 078-05-1120", "SSN [SSN]"),
        ("GB82 WEST 1234 5698 7654 32 OK", "[IBAN] OK"),
        ("4111 — 1111 — 1111 — 1111", "[CARD_NUMBER]"),
        ("4111\u20111111\u20111111\u20111111", "[CARD_NUMBER]"),
        ("4111   1111   1111   1111", "[CARD_NUMBER]"),
        ("41.11.11.11.11.11.11.11", "[CARD_NUMBER]"),
        ("2027-01-02 4111 1111 1111 1111 49.99", "2027-01-02 [CARD_NUMBER] 49.99"),
        ("it is de89370400440532013000", "it is [IBAN]"),
        ("my pin is four, eight, two, one!", "my pin is [PIN]!"),
        ("Your PIN is **4821**.", "Your PIN is **[PIN]**."),
        ("PIN - 4821", "PIN - [PIN]"),
        ('{"new_pin": "4821"}', '{"new_pin": "[PIN]"}'),
        ("the verification code is 482913", "the verification code is [PIN]"),
        ("CVV on the back of my card is 123", "CVV on the back of my card is [SECURITY_CODE]"),
        ("\uff14" + "\uff11" * 15, "[CARD_NUMBER]"),
        ("cvc 123, otp 4821", "cvc [SECURITY_CODE], otp [PIN]"),
        ("social security number 078051120", "social security number [SSN]"),
        ("ext 12PIN 4821", "ext 12PIN [PIN]"),
        ("ssn 078051120", "ssn [SSN]"),
        ("4111/1111/1111/1111 12/27", "[CARD_NUMBER] 12/27"),
        ("482913 is your verification code", "[PIN] is your verification code"),
        ("Yes, hunter2 is my password.", "Yes, [PASSWORD] is my password."),
        ("Set my password to P@ss.word", "Set my password to [PASSWORD]"),
        ("my password is $123456", "my password is [PASSWORD]"),
        ("use sk-ant-abcdefghijklmnopqrstuv", "use [API_KEY]"),
    ],
)
def test_a_secret_becomes_a_typed_placeholder(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The card ending 4417 was charged $1,628.00 on 2027-01-02.",
        "Call 510-886-3937 about order 4111111111111112.",
        "I forgot my password and my PIN.",
        "Your password is now reset.",
        "The password reset link is https://example.com/r_81",
        "The PIN change fee is 1500 yen.",
        "I have sent a verification code to 555-123-4567.",
        "I have sent a security code to (555) 123-4567.",
        "For a new PIN the number to call is 0800 123 4567.",
        "I sent a temporary password to jane@example.com.",
        "Change your password by going to https://example.com/r_81",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@given(
    st.from_regex(r"[45][0-9]{14}", fullmatch=True),
    st.sampled_from(["", " ", "-"]),
    st.text(alphabet="ab .,\n"),
)
def test_any_valid_card_is_masked_however_it_is_grouped(body, gap, around):
    number = body + luhn.calc_check_digit(body)
    written = gap.join(number[start : start + 4] for start in range(0, 16, 4))
    assert mask(f"{around} {written} {around}") == f"{around} [CARD_NUMBER] {around}"


@given(st.from_regex(r"[2-6][0-9]{12,18}", fullmatch=True), st.sampled_from(["", "1 ", "17 "]))
def test_a_number_is_a_card_exactly_when_its_check_digit_is_right(number, before):
    valid = number[:-1] + luhn.calc_check_digit(number[:-1])
    assert mask(before + valid) == f"{before}[CARD_NUMBER]"
    assert (mask(before + number) == before + number) == (number != valid)


@given(st.dates(date(1950, 1, 1), date(2099, 1, 1)), st.integers(0, 9999), st.sampled_from(GAPS))
def test_dates_phone_numbers_and_prices_side_by_side_are_no_card(day, number, gap):
    for parts in (
        [str(day), str(day + timedelta(number % 30))],
        [f"510-886-{number:04}", "415-555-0100"],
        [f"{200 + number * step % 400}.99" for step in (1, 2, 3)],
    ):
        assert mask(gap.join(parts)) == gap.join(parts)


@pytest.mark.parametrize(
    ("answer", "masked"),
    [
        ("4821 ", "[PIN] "),
        ("It's 4821, thanks", "It's [PIN], thanks"),
        ("four oh two one", "[PIN]"),
    ],
)
def test_a_bare_answer_is_masked_anywhere_in_the_turn_after_the_question(answer, masked):
    turns = [("agent", "Your PIN?"), ("agent", "No rush."), ("customer", "One moment.")]
    turns += [("customer", answer), ("agent", "And the order?"), ("customer", "4821")]
    said = mask_transcript(entries([{"role": role, "content": text} for role, text in turns]))
    assert [said[3].content, said[5].content] == [masked, "4821"]


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("To reset your password, what is your email?", "It's jane@example.com."),
        ("I forgot my password.", "The link is https://example.com/r_81"),
        ("I forgot my password.", "Your reference is AB1234."),
        ("I cannot pay without my password.", "It's $49.99."),
        ("My PIN is blocked.", "Your case number is 48213."),
    ],
)
def test_what_is_plainly_something_else_is_no_bare_answer(line, answer):
    turns = [{"role": "customer", "content": line}, {"role": "agent", "content": answer}]
    assert mask_transcript(entries(turns))[1].content == answer


def test_a_tool_result_loses_the_cards_in_its_keys_and_keeps_how_a_check_went():
    cards = {"4111111111111111": "lost", "5555555555554444": {"cvv": "123"}}
    result = {"cards": cards, "pin": "incorrect", "passcode": "swordfish"}
    turn = {"role": "agent", "tool_calls": [{"name": "verify", "result": result}]}
    assert to_dict(mask_transcript(entries([turn]))[0].tool_calls[0].result) == {
        "cards": {"[CARD_NUMBER]": "lost", "[CARD_NUMBER] 2": {"cvv": "[SECURITY_CODE]"}},
        "pin": "incorrect",
        "passcode": "[PIN]",
    }


def test_masking_twice_changes_nothing():
    chance, pieces = random.Random(1), [*"0123456789  -:", "pin", "CVV"]
    for _ in range(5000):
        masked = mask("".join(chance.choices(pieces, k=50)))
        assert mask(masked) == masked


def test_tool_calls_and_bare_answers_are_masked_in_a_copy():
    call = {
        "name": "pay",
        "arguments": {"cardCvv": 123, "card": 4111111111111111, "amount": 49},
        "result": [{"note": "paid by 4111111111111111", "pin": {"value": "4821", "tries": 2}}],
    }
    original = entries(
        [
            {"role": "agent", "content": "What is your PIN?", "tool_calls": [call]},
            {"role": "customer", "content": "It's 4821."},
        ]
    )
    asked, answered = map(to_dict, mask_transcript(original))
    assert answered["content"] == "It's [PIN]."
    assert asked["toolCalls"][0] == {
        "name": "pay",
        "arguments": {"cardCvv": "[SECURITY_CODE]", "card": "[CARD_NUMBER]", "amount": 49},
        "result": [{"note": "paid by [CARD_NUMBER]", "pin": {"value": "[PIN]", "tries": 2}}],
    }
    assert original[1].content == "It's 4821."
