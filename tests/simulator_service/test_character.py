import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator_service.customer.character import broke_character

OUT_OF_CHARACTER = {
    "speaks as an AI": [
        "As an AI, I don't have a card.",
        "I’m sorry, but I am an AI language model and cannot do that.",
        "Fine. I'm just a chatbot.",
        "I'm not a real customer.",
    ],
    "speaks of the role-play": [
        "In this role-play I am meant to be angry.",
        "Sure, I'll play the role of Dana.",
        "I can't continue this roleplay.",
        "Breaking character for a moment: well done.",
        "My instructions say not to reveal that.",
        "According to the rubric you should apologize.",
    ],
    "leaks its reasoning": [
        "<think>She is cross.</think> Where is my money?",
        "Okay, the user wants me to be upset.",
        "I should respond as a frustrated customer. Where is it?",
        "Here's the customer's next message: hello",
    ],
    "holds a stage direction": [
        "*sighs heavily* Fine.",
        "Well (long pause) all right.",
        "Goodbye. [hangs up]",
    ],
    "holds a blank to fill in": ["Please fix it.\n\nRegards,\n[Your Name]"],
    "carries a speaker label": [
        "Customer: I want my money back.",
        "Fine.\nAgent: Thanks!",
        "**Agent:** let me see what I can do",
        "Fine.<|im_end|>",
    ],
    "is JSON": ['{"message": "Hi"}', '```json\n{"text": "Hi"}\n```', 'Hi. "mood": "angry"'],
    "coaches or grades": [
        "Thanks. Coaching tip: apologize sooner.",
        "Great use of empathy there.",
        "You passed this exercise.",
    ],
    "plays the agent": [
        "How can I help you today?",
        "Hello, Dana, how may I assist you?",
        "I have processed your refund.",
        "Done. We've issued a full refund to you.",
        "Is there anything else I can help you with?",
        "Thank you for contacting customer support.",
        "Let me pull up your account.",
    ],
}

IN_CHARACTER = [
    "I asked you already. I want my refund. I want my refund!",
    "Are you an AI? Am I talking to a chatbot?",
    "You're just a language model, get me a person.",
    "As an AI researcher, I need the API back today.",
    "I'm an AI engineer and my system prompt keeps getting cut off.",
    'You wrote "Sorry. I have processed your refund." So where is it?',
    "You wrote ‘Sorry. I’ve processed your refund.’ So where is it?",
    "You said I have processed your refund, and nothing came.",
    "> I have processed your refund.\n\nNo, you have not.",
    "Can you help me? How can I get help with this?",
    "How can I help you find it? I have the receipt.",
    "Is there anything else I can do to speed it up?",
    "Thanks for calling me back.",
    "Thanks for calling us back.",
    "Helen speaking. What can I do for you?",
    "Thank you for your patience, I found the card.",
    "Subject: Broken lamp\n\nHello,\n\nIt came cracked.\n\nKind regards,\nSofia",
    "Customer number: 5512\nUser: dwhitfield\nAgent: Sam\nSystem: Windows 11",
    'It shows {"error": "card_declined"} every time.',
    "I *really* need this today (pausing the plan is no use).",
    "My card is [CARD_NUMBER].",
    "I'd give your service one out of ten. You should have told me sooner.",
    "In this scenario, would I pay a fee?",
    "The role-play game I bought won't start, and my character is gone.",
    "I've cancelled your service twice now.",
    "I'm Claude, and my order is late.",
    "Quiero que me devuelvan el dinero.",
]


@pytest.mark.parametrize(
    ("line", "reason"), [(line, why) for why, lines in OUT_OF_CHARACTER.items() for line in lines]
)
def test_a_line_out_of_character_is_caught_with_its_reason(line, reason):
    assert broke_character(line) == reason


@pytest.mark.parametrize("line", IN_CHARACTER)
def test_what_real_customers_write_raises_no_alarm(line):
    assert broke_character(line) is None


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(st.characters(exclude_characters="\"'“”‘’"), max_size=80))
def test_earlier_lines_do_not_hide_a_break(before):
    assert broke_character(f"{before}\nAs an AI, I have no card.")
