import pytest

from tests.readers.reading import conversation, refusal, said

SAID = [("agent", "Note: we open at 10:30."), ("customer", "Thanks.")]


@pytest.mark.parametrize(
    "layout",
    [
        "{}: {}",
        "{}:{}",
        "{} : {}",
        "  {}:\t{}",
        "{}\uff1a{}",
        "**{}:** {}\n",
        "**{}**: {}\n",
        "- {}: {}",
        "🎧 {}: {}",
        "\x1b[32m{}:\x1b[0m {}",
        "<p><b>{}:</b> {}</p>",
        "1. {}: {}",
        "[00:01:05] {}: {}",
        "00:01:05 - {}: {}",
        "(10:02:03 AM) {}: {}",
        "[2026-03-14 09:30] {}: {}",
        "14/03/2026, 09:30 - {}: {}",
        "{} (00:05): {}",
        "{} [10:02 AM]: {}",
        "[{}]: {}",
        "[{}] {}",
        "{}:\n{}\n",
        "{}  0:05\n{}\n",
        "{} 0:05\n{}\n",
        "[{}] 10:02:03\n{}\n",
        "( 1m 12s ) {}: {}",
        "10:02:03 From {} to Everyone:\n\t{}",
    ],
)
@pytest.mark.parametrize(
    ("agent", "customer", "option"),
    [("Agent", "Customer", None), ("Sam Okafor", "Dana", "sam okafor")],
)
def test_labels_are_found_in_any_usual_layout(saved, layout, agent, customer, option):
    text = f"{layout.format(agent, SAID[0][1])}\n{layout.format(customer, SAID[1][1])}\n"
    assert said(conversation(saved("call.txt", text), option)) == SAID


@pytest.mark.parametrize(
    "more",
    [
        "Order number: 1042",
        "Total: $12",
        "SKU: 88-B",
        "Contact: help@example.com",
        "System: Windows 11",
        "Here is what I found: nothing.",
        "https://example.com/help",
        "We open at 10:30 today.",
        "- Colour: blue",
        "[typing]",
        "Tomorrow 10:30",
    ],
)
def test_a_colon_in_a_message_does_not_start_a_turn(saved, more):
    path = saved("chat.txt", f"Agent: Found it.\n{more}\nCustomer: Good.")
    assert said(conversation(path)) == [("agent", f"Found it.\n{more}"), ("customer", "Good.")]


def test_a_list_in_a_named_speakers_message_is_not_a_row_of_speakers(saved):
    details = "Your trip:\n- **Origin:** Oslo\n- **Cabin:** Economy"
    path = saved("chat.txt", f"Dana: Hi.\nSam: Here.\n{details}\n**Dana:** Good.")
    assert said(conversation(path, "Sam"))[1:] == [
        ("agent", f"Here.\n{details}"),
        ("customer", "Good."),
    ]


def test_an_indented_label_is_a_quotation(saved):
    path = saved("chat.txt", "Customer: You wrote\n  Agent: It is refunded.\nAgent: I did not.")
    assert [role for role, _ in said(conversation(path))] == ["customer", "agent"]


@pytest.mark.parametrize(
    "turn",
    [
        "**Customer:** Thanks.",
        "[00:09] Customer: Thanks.",
        " Customer: Thanks.",
        "Customer - Thanks.",
    ],
)
def test_a_label_in_another_style_still_starts_a_turn(saved, turn):
    path = saved("chat.txt", f"Customer: Hi.\nAgent: Done.\n{turn}\nAgent: Bye.")
    assert said(conversation(path))[2] == ("customer", "Thanks.")


@pytest.mark.parametrize(
    "turn",
    [
        "Priya: I will refund it.",
        "Supervisor: Refunded $12.",
        "Ann Price: I agree.",
        "Priya  0:09\nI agree.",
    ],
)
def test_someone_who_speaks_once_is_not_folded_into_another_turn(saved, turn):
    assert "which side" in refusal(saved("chat.txt", f"Agent: No.\nCustomer: Why?\n{turn}"))


def test_a_speaker_whose_name_is_also_a_word_is_a_speaker(saved):
    path = saved("chat.txt", "Ann Price: Hello.\nSam: Hi.\nAnn Price: Bye.\n")
    assert [role for role, _ in said(conversation(path, "Sam"))] == [
        "customer",
        "agent",
        "customer",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "# Call 12\n\n",
        "Transcript: late parcel\n",
        "Date: 14 March\nAgent: Sam Okafor\nCustomer: Dana\n\n",
        "Call ID: 12\nAgent: Sam Okafor\n---\n",
        "Agent: Sam Okafor\nDate: 14 March\nTicket: 7\n\n",
        "Call ID: 12\nAgent: Sam Okafor\nDuration: 2 min\n",
    ],
)
def test_a_header_is_not_something_said(saved, header):
    found = conversation(saved("call.md", f"{header}Agent: Hello.\nCustomer: Hi."))
    assert said(found) == [("agent", "Hello."), ("customer", "Hi.")]
    assert found.notes[0].startswith("Left out what is above")


@pytest.mark.parametrize("label", ["Internal note", "Summary", "Notes"])
def test_a_note_after_the_call_earns_the_agent_nothing(saved, label):
    path = saved("call.txt", f"Customer: Hi.\nAgent: Bye.\n\n{label}: The agent refunded it.")
    assert said(conversation(path)) == [("customer", "Hi."), ("agent", "Bye.")]


@pytest.mark.parametrize("heading", ["## Call", "Call ID:"])
def test_several_conversations_in_one_text_are_not_run_together(saved, heading):
    text = "".join(f"{heading} {n}\nAgent: Hello.\nCustomer: Hi.\n\n" for n in (1, 2))
    assert "several conversations" in refusal(saved("calls.md", text))


def test_prose_is_not_a_transcript(saved):
    assert "no line starts with a speaker" in refusal(saved("essay.txt", "It was a long call."))


def test_a_short_opening_with_a_detail_is_not_taken_for_a_header(saved):
    path = saved("chat.txt", "Customer: Help\nOrder number: 12\nAgent: Done.\nCustomer: Good.")
    assert said(conversation(path))[0] == ("customer", "Help\nOrder number: 12")


@pytest.mark.parametrize(
    "notice",
    [
        "(10:03:10 AM) *** Dana has commented: he apologised ***",
        "[10:03] Dana has left the chat.",
        "Sam Okafor stopped transcription",
        "\nTranscribed by https://otter.ai",
    ],
)
def test_a_tools_notice_earns_the_agent_nothing(saved, notice):
    found = conversation(saved("chat.txt", f"Customer: Hi.\nAgent: I left the chat.\n{notice}"))
    assert said(found) == [("customer", "Hi."), ("agent", "I left the chat.")]
    assert found.notes[0].startswith("Left out")


def test_under_headings_a_colon_does_not_take_words_from_the_agent(saved):
    text = "Sam  0:01\nHello.\n\nDana  0:04\nHi.\n\nSam  0:09\nLook: I guarantee it.\n"
    assert said(conversation(saved("call.txt", text), "Sam"))[2:] == [
        ("agent", "Look: I guarantee it.")
    ]


def test_a_label_in_the_middle_of_a_line_is_pointed_out(saved):
    found = conversation(saved("c.txt", "Agent: Hello. Customer: Hi. Agent: Yes?\nCustomer: Bye."))
    assert found.notes == ["Read a speaker's label in the middle of a line as part of its message."]
