"""Answers of vendors' APIs, saved as they came."""

import json

import pytest

from sparring.readers import read
from tests.readers.reading import calls, conversation, refusal, said

SAID = [("customer", "Hi"), ("agent", "Hello")]
ASKED, ANSWERED = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}
NEWEST_FIRST = [ANSWERED | {"created_at": 1773480660}, ASKED | {"created_at": 1773480600}]


@pytest.mark.parametrize(
    "data",
    [NEWEST_FIRST, {"messages": NEWEST_FIRST}, {"object": "list", "data": NEWEST_FIRST}],
)
def test_messages_listed_newest_first_are_turned_round(saved, data):
    assert said(conversation(saved("c.json", data))) == SAID


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({"object": "list", "data": NEWEST_FIRST, "has_more": True}, "one page"),
        ({"object": "list", "data": [ANSWERED, ASKED]}, "may be newest first"),
    ],
)
def test_a_list_that_may_be_partial_or_backwards_is_refused(saved, data, reason):
    assert reason in refusal(saved("c.json", data))


def test_a_response_keeps_its_plain_input_and_a_tools_failure(saved):
    output = [
        {"type": "mcp_list_tools", "id": "a", "tools": []},
        {"type": "mcp_call", "id": "b", "name": "refund", "arguments": "{}", "error": "Down"},
        {"type": "message", **ANSWERED},
    ]
    found = conversation(saved("c.json", {"input": "Hi", "output": output}))
    assert said(found) == SAID
    assert [(each["name"], each["result"]) for each in calls(found)[1]] == [
        ("refund", {"error": "Down"})
    ]


def test_dialogflow_messages_created_together_are_oldest_last(saved):
    messages = [
        {"participantRole": role, "content": text, "createTime": "2026-03-14T09:30:00Z"}
        for role, text in (("HUMAN_AGENT", "Hello"), ("END_USER", "Hi"))
    ]
    assert said(conversation(saved("c.json", {"messages": messages}))) == SAID


def google_batch(file):
    return {"done": True, "response": {"results": {"gs://calls/a.wav": file}}}


def test_a_google_v2_batch_is_read_inline_or_from_its_own_file(saved):
    words = [
        {"word": "Hi", "endOffset": "0.4s", "speakerLabel": "1"},
        {"word": "Hello", "startOffset": "1s", "endOffset": "1.4s", "speakerLabel": "2"},
    ]
    transcript = {"results": [{"alternatives": [{"transcript": "Hi Hello", "words": words}]}]}
    for data in (transcript, google_batch({"inlineResult": {"transcript": transcript}})):
        assert said(conversation(saved("c.json", data), "2")) == SAID


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ({"error": {"code": 3, "message": "Bad audio"}}, "Bad audio"),
        ({"cloudStorageResult": {"uri": "gs://calls/a.json"}}, "Cloud Storage"),
    ],
)
def test_a_google_v2_batch_with_no_transcript_says_why(saved, file, reason):
    assert reason in refusal(saved("c.json", google_batch(file)))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_json_lines_may_have_any_line_ending(saved, ending):
    rows = [{"id": name, "messages": [ASKED, ANSWERED]} for name in ("Å…", "b")]
    path = saved("c.jsonl", ending.join(json.dumps(row, ensure_ascii=False) for row in rows))
    assert [(each.id, each.source.line) for each in read(path)] == [("Å…", 1), ("b", 2)]
