import pytest

from sparring.readers import Unreadable, read
from tests.readers.reading import conversation, refusal, said

SAID = [("agent", "Yes; no, maybe"), ("customer", "007")]


@pytest.mark.parametrize(
    "text",
    [
        'speaker,text\nAgent,"Yes; no, maybe"\nCustomer,007',
        'Role;Message\n\nagent;"Yes; no, maybe"\n;\ncustomer;007\n',
        "Who\tText\nAgent\tYes; no, maybe\nCustomer\t007",
        'sep=;\nCalls, March\n\n Speaker ; Transcript ;\nAgent; "Yes; no, maybe";\nCustomer;007;',
        'Agent,"Yes; no, maybe"\nCustomer,007',
        'id,role,name,text\n1,agent,Sam,"Yes; no, maybe"\n2,customer,Dana,007',
        'turn,speaker,text\n10,Customer,007\n9,Agent,"Yes; no, maybe"',
        'speaker,text,public\nAgent,"Yes; no, maybe",true\nAgent,Rude,FALSE\nCustomer,007,true',
        'speaker,text\nAgent,"Yes; no, maybe"\nspeaker,text\nCustomer,007',
    ],
)
def test_a_table_reads_as_people_save_it(saved, text):
    assert said(conversation(saved("call.csv", text))) == SAID


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026-03-14T09:30:00Z", "2026-03-14T09:31:00Z"),
        ("3/4/2026 11:59 AM", "3/4/2026 1:05 PM"),
        ("14.03.2026 23:59", "15.03.2026 00:01"),
        ("1773480600", "1773480660"),
        ("46095.99", "46096"),
        ("Mar 14 23:59", "Mar 15 00:01"),
    ],
)
def test_a_newest_first_export_is_put_in_order(saved, earlier, later):
    text = f'time,speaker,text\n{later},Customer,007\n{earlier},Agent,"Yes; no, maybe"'
    assert said(conversation(saved("call.csv", text))) == SAID


def test_one_missing_time_does_not_leave_an_export_backwards(saved):
    text = "created,role,text\n2026-03-15 09:00,Agent,3\n,Customer,2\n2026-03-14 17:00,Agent,1"
    assert [text for _, text in said(conversation(saved("c.csv", text)))] == ["1", "2", "3"]


def test_a_call_across_midnight_keeps_its_order(saved):
    text = 'start time,speaker,text\n23:59:58,Agent,"Yes; no, maybe"\n00:00:03,Customer,007'
    assert said(conversation(saved("call.csv", text))) == SAID


def test_dates_that_order_rows_two_ways_are_refused(saved):
    text = "time,speaker,text\n01/02/2026 09:00,Agent,Hi\n02/01/2026 09:00,Customer,Hi"
    assert "day or month first" in refusal(saved("call.csv", text))


@pytest.mark.parametrize("column", ["conversation_id", "Ticket #", "Call ID", "id"])
def test_interleaved_conversations_are_told_apart(saved, column):
    rows = "a,Agent,1\nb,Agent,2\nb,Customer,3\na,Customer,4"
    found = {each.id: said(each) for each in read(saved("c.csv", f"{column},role,text\n{rows}"))}
    assert found == {
        "a": [("agent", "1"), ("customer", "4")],
        "b": [("agent", "2"), ("customer", "3")],
    }


def test_an_id_may_be_on_a_conversations_first_row_only(saved):
    text = "call,role,text\na,Agent,1\n,Customer,2\nb,Agent,3\n,Customer,4"
    assert [(each.id, len(each.transcript)) for each in read(saved("c.csv", text))] == [
        ("a", 2),
        ("b", 2),
    ]


@pytest.mark.parametrize("headings", ["batch,turn", "Order No.,score"])
def test_conversations_under_an_unknown_heading_are_not_run_together(saved, headings):
    text = f"{headings},role,text\na,1,Agent,1\na,2,Customer,2\nb,1,Agent,3\nb,2,Customer,4"
    assert "conversation_id" in refusal(saved("c.csv", text))


def test_a_senders_id_is_not_a_conversations(saved):
    text = "id,user_id,role,text\n7,7,Agent,1\n7,7,Agent,2\n8,8,Customer,3"
    assert len(conversation(saved("c.csv", text)).transcript) == 3


def test_an_unquoted_comma_fails_its_own_conversation(saved):
    text = "call,role,text\na,Agent,Well, no\na,Customer,2\nb,Agent,3\nb,Customer,4"
    bad, good = read(saved("c.csv", text))
    assert "line 2 has more cells" in bad.error.message
    assert good.id == "b"


def test_an_unclosed_quote_is_refused(saved):
    text = 'role,text\nCustomer,Hi\nAgent,"Well\nCustomer,Bye'
    assert "c.csv:3:" in refusal(saved("c.csv", text))


def test_a_row_may_hold_a_whole_transcript(saved):
    text = 'Call ID,Name,Agent,Transcript\n7,Dana,Sam,"Agent: Hi\nCustomer: Bye"\n8,Lee,Sam,'
    good, bad = read(saved("c.csv", text))
    assert (good.id, good.agent_name) == ("7", "Sam")
    assert said(good) == [("agent", "Hi"), ("customer", "Bye")]
    assert isinstance(bad, Unreadable)


def test_a_whole_transcript_may_have_lost_its_line_breaks(saved):
    text = 'id,transcript\n7,"Agent: Yes; no, maybe Customer: 007"'
    assert said(conversation(saved("c.csv", text))) == SAID


def test_a_time_that_cannot_be_read_is_left_out_with_a_note(saved):
    found = conversation(saved("c.csv", 'start,role,text\n"2,5",Agent,Hi\n"1,200.5",Customer,Bye'))
    assert found.transcript[0].start_seconds == 2.5
    assert not found.transcript[1].HasField("start_seconds")
    assert found.notes == ["Left out times that are not a number of seconds."]


def test_a_header_alone_is_refused(saved):
    assert "no conversation" in refusal(saved("c.csv", "speaker,text\n"))


def test_two_columns_of_text_are_refused(saved):
    assert "two columns" in refusal(saved("c.csv", "role,text,Text\nAgent,a,b\nUser,c,d"))


def test_a_table_of_something_else_names_the_columns_needed(saved):
    assert "speaker and text" in refusal(saved("c.csv", "month,sales\nMay,3"))


@pytest.mark.parametrize(
    ("heading", "public", "private"),
    [("Type", "reply", "note"), ("Visibility", "Public", "Internal"), ("Internal Note", "", "yes")],
)
def test_a_private_note_is_never_something_that_the_agent_said(saved, heading, public, private):
    text = (
        f'{heading},role,text\n{public},Agent,"Yes; no, maybe"\n'
        f"{private},Agent,Refunded\n{public},Customer,007"
    )
    assert said(conversation(saved("c.csv", text))) == SAID


@pytest.mark.parametrize(
    ("heading", "earlier", "later"),
    [
        ("Date", "2026-03-14 17:00", "2026-03-15 09:00"),
        ("Created", "3/14/2026 5:00 PM", "3/15/2026 9:00 AM"),
        ("Timestamp (UTC)", "14 Mar 2026 17:00", "15 Mar 2026 09:00"),
        ("Sent at", "14.03.2026 18:00 +0100", "14.03.2026 17:30 +0000"),
        ("Date,Time", "14/03/2026,17:00", "15/03/2026,09:00"),
    ],
)
def test_a_time_gives_the_order_and_the_start_under_any_usual_heading(
    saved, heading, earlier, later
):
    text = f'{heading},role,text\n{later},Customer,007\n{earlier},Agent,"Yes; no, maybe"'
    found = conversation(saved("c.csv", text))
    assert (said(found), found.started_at.isoformat()) == (SAID, "2026-03-14T17:00:00+00:00")


def test_a_start_that_is_either_of_two_days_is_left_out_with_a_note(saved):
    found = conversation(saved("c.csv", "date,role,text\n3/4/2026,Agent,1\n3/4/2026,Customer,2"))
    assert found.started_at is None
    assert "'3/4/2026'" in found.notes[0]


def test_a_date_that_all_rows_share_leaves_the_order_to_their_offsets(saved):
    text = 'date,start,role,text\n2026-03-14,9,Customer,007\n2026-03-14,2,Agent,"Yes; no, maybe"'
    assert said(conversation(saved("c.csv", text))) == SAID


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Subject", "Refund Refund Late Late Late"),
        ("Customer Name", "Dana Dana Lee Lee Lee"),
        ("start", "1 4 0 5 9"),
        ("start", "0 4 0 3 9"),
        ("start time", "00:02 00:09 00:01 00:04 00:30"),
    ],
)
def test_conversations_with_no_id_are_not_run_together(saved, heading, cells):
    roles = ("Agent", "Customer", "Agent", "Customer", "Agent")
    rows = [f"{cell},{role},Hi" for cell, role in zip(cells.split(), roles, strict=True)]
    assert "conversation_id" in refusal(saved("c.csv", "\n".join([f"{heading},role,text", *rows])))


def test_one_call_may_be_listed_channel_by_channel_with_a_changing_sentiment(saved):
    rows = "0,sad,Agent,1\n8,sad,Agent,3\n4,sad,Customer,2\n9,glad,Customer,4\n12,glad,Agent,5"
    found = conversation(saved("c.csv", f"start,sentiment,role,text\n{rows}"))
    assert [text for _, text in said(found)] == ["1", "2", "3", "4", "5"]


def test_one_contacts_tickets_stay_apart(saved):
    rows = "9,1,Agent,a\n9,1,Customer,b\n9,2,Agent,c\n9,2,Customer,d"
    found = read(saved("c.csv", f"Contact ID,Ticket,role,text\n{rows}"))
    assert [each.id for each in found] == ["1", "2"]


def test_a_messages_number_is_not_its_text(saved):
    text = 'Message,Message Text,Role\n1,"Yes; no, maybe",Agent\n2,007,Customer'
    assert said(conversation(saved("c.csv", text))) == SAID


def test_an_html_body_is_read_as_its_words(saved):
    text = "role,body\nAgent,<p>I can&#39;t <b>promise</b></p>\nCustomer,a <b> c"
    assert said(conversation(saved("c.csv", text))) == [
        ("agent", "I can't promise"),
        ("customer", "a <b> c"),
    ]
