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
    ],
)
def test_a_newest_first_export_is_put_in_order(saved, earlier, later):
    text = f'time,speaker,text\n{later},Customer,007\n{earlier},Agent,"Yes; no, maybe"'
    assert said(conversation(saved("call.csv", text))) == SAID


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
