"""Our own records, model logs, and files that hold many."""

import json
import tracemalloc

import pytest

from sparring.contract.to_json import to_dict
from sparring.readers import Conversation, files_in, json_files, read
from tests.readers.reading import calls, conversation, refusal, said

ASKS = {"role": "customer", "content": "Refund me."}
ANSWERS = {"role": "agent", "content": "Done."}
ROW = json.dumps({"transcript": [ASKS, ANSWERS]})


def test_our_own_entries_come_back_unchanged(saved):
    call = {"name": "refund", "arguments": {"order_ID": "0012"}, "result": {"ok": False}}
    entries = [
        {"role": "customer", "content": " Hi \n", "toolCalls": [], "startSeconds": 1.5},
        {"role": "agent", "content": "", "toolCalls": [call]},
        {"role": "agent", "content": "Done.", "toolCalls": [call]},
    ]
    assert [to_dict(each) for each in conversation(saved("c.json", entries)).transcript] == entries


def test_a_row_keeps_its_id_objective_and_labels(saved):
    labels = {"Said-Sorry": False, "objective_met": None}
    row = {"id": 7, "objective": "Refund.", "labels": labels, "transcript": [ASKS, ANSWERS]}
    found = conversation(saved("c.jsonl", row | {"meta": {"text": "unseen"}}))
    assert (found.id, found.objective, found.labels) == ("7", "Refund.", labels)


def test_yaml_text_stays_as_written(saved):
    entries = "- {role: agent, content: No}\n- {role: user, content: 1.50}"
    text = f"labels: {{met: false}}\ntranscript:\n{entries}"
    found = conversation(saved("c.yml", text))
    assert said(found) == [("agent", "No"), ("customer", "1.50")]
    assert found.labels["met"] is False


def test_tool_events_land_where_they_happened(saved):
    events = [{"after_turns": after, "name": f"t{after}"} for after in (2, 0, 1)]
    found = conversation(saved("c.json", {"transcript": [ASKS, ANSWERS], "tool_events": events}))
    assert said(found) == [
        ("agent", ""),
        ("customer", "Refund me."),
        ("agent", "Done."),
        ("agent", ""),
    ]
    assert calls(found) == [[{"name": "t0"}], [], [{"name": "t1"}], [{"name": "t2"}]]


@pytest.mark.parametrize(
    ("given", "arguments"),
    [
        ([{"a": 1}, {"b": 2}], {"a": 1, "b": 2}),
        ([{"a": 1}, {"a": 2}], {"arguments": [{"a": 1}, {"a": 2}]}),
        ('{"a": 1', {"arguments": '{"a": 1'}),
    ],
)
def test_no_argument_is_lost(saved, given, arguments):
    path = saved("c.json", [ASKS, ANSWERS | {"tool_calls": [{"name": "t", "arguments": given}]}])
    assert calls(conversation(path))[1][0]["arguments"] == arguments


@pytest.mark.parametrize(
    ("extra", "visible"),
    [({}, False), ({"tool_events": []}, True), ({"tools": [{}]}, True), ({"tools": []}, False)],
)
def test_no_calls_counts_as_none_made_only_if_the_file_says_so(saved, extra, visible):
    found = conversation(saved("c.json", {"messages": [ASKS, ANSWERS]} | extra))
    assert found.tool_calls_visible is visible


def test_a_failed_tool_does_not_look_like_a_success(saved):
    use = {"type": "tool_use", "id": "t", "name": "refund", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "42", "is_error": True}
    log = [
        ASKS,
        {"role": "agent", "content": [use]},
        {"role": "user", "content": [result]},
        ANSWERS,
    ]
    assert calls(conversation(saved("c.json", log)))[1][0]["result"] == {"error": "42"}


def test_a_logged_response_is_the_last_line(saved):
    log = {"messages": [ASKS], "response": {"choices": [{"message": ANSWERS}]}}
    assert said(conversation(saved("c.json", log)))[-1] == ("agent", "Done.")


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        ({"role": "agent", "contnet": "Hi"}, "'contnet'"),
        ({"role": "assistant", "contnet": "Hi"}, "'contnet'"),
        ({"content": "Hi"}, "does not say who said 'Hi'"),
        ({"role": "agent", "content": [{"type": "hologram"}]}, "'hologram'"),
        ({"role": "tool", "tool_call_id": "x", "content": "ok"}, "no such call"),
        (ASKS | {"tool_calls": [{"name": "t"}]}, "only an agent entry"),
        (ANSWERS | {"content": "x" * 50_001}, "entry 3: content"),
        ("Hi", "message 3"),
    ],
)
def test_a_message_that_cannot_be_read_is_never_skipped(saved, last, reason):
    assert reason in refusal(saved("c.json", [ASKS, ANSWERS, last]))


@pytest.mark.parametrize("name", ["c.json", "c.jsonl"])
def test_flat_messages_are_grouped_by_their_conversation(saved, name):
    rows = [each | {"chat_id": chat} for each in (ASKS, ANSWERS) for chat in "ab"]
    path = saved(name, rows if name == "c.json" else "\n".join(map(json.dumps, rows)))
    assert [(each.id, len(each.transcript)) for each in read(path)] == [("a", 2), ("b", 2)]


def test_one_bad_row_does_not_stop_the_rest(saved, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_LINE_BYTES", 500)
    rows = [b"{oops", ROW.encode(), b"", b'"\xff"', b"x" * 2000, b"{}", ROW.encode()]
    found = list(read(saved("c.jsonl", b"\n".join(rows))))
    assert [each.source.line for each in found] == [1, 2, 4, 5, 6, 7]
    assert [each.id for each in found if isinstance(each, Conversation)] == [
        "c.jsonl:2",
        "c.jsonl:7",
    ]


def test_json_is_read_by_its_content_whatever_its_name(saved):
    assert len(list(read(saved("c.json", f"{ROW}\n{ROW}")))) == 2
    assert conversation(saved("c.jsonl", json.dumps([ASKS, ANSWERS], indent=2))).id == "c.jsonl"
    assert len(conversation(saved("c.txt", ROW)).transcript) == 2


@pytest.mark.parametrize("name", ["c.jsonl", "c.csv"])
def test_a_long_file_is_not_held_in_memory(saved, name):
    words = "word " * 4000
    rows = (
        [json.dumps([ASKS, ANSWERS | {"content": words}])] * 400
        if name == "c.jsonl"
        else ["call,role,text", *(f"{n},user,Hi\n{n},agent,{words}" for n in range(400))]
    )
    path = saved(name, "\n".join(rows))
    next(read(path))
    tracemalloc.start()
    count = sum(isinstance(each, Conversation) for each in read(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 400
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("c.json", "", "is empty"),
        ("c.json", "[" * 5000, "nested more than 200 deep"),
        ("c.yaml", "[" * 70 + "]" * 70, "nested more than 64 deep"),
        ("c.json", '{"transcript": [], "transcript": []}', "duplicate key"),
        ("c.json", [ASKS, ANSWERS] * 2501, "limit is 5,000"),
        ("c.json", {"name": "package"}, "not a transcript in a known format"),
        ("c.txt", "Agent: Olá".encode("cp1252"), "save it as UTF-8"),
        ("c.csv", "role,text".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_past_reading_gets_its_reason(saved, name, content, reason):
    assert reason in refusal(saved(name, content))


def test_a_missing_file_is_unreadable(tmp_path):
    assert "No such file" in refusal(tmp_path / "gone.json")


def test_a_folder_gives_its_transcripts_once_and_in_order(saved, tmp_path):
    for name in ["b.VTT", "a/z.json", ".hidden.txt", ".git/x.json", "README.md", "a.mp3", "c.log"]:
        saved(name, "")
    (tmp_path / "loop").symlink_to(tmp_path)
    found = files_in([tmp_path, tmp_path / "b.VTT", tmp_path / "c.log"])
    assert [str(path.relative_to(tmp_path)) for path in found] == ["a/z.json", "b.VTT", "c.log"]
