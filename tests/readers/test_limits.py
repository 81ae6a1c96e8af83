"""Files that are too large, too deep or endless are refused, whichever reader meets them."""

import json
import os

import pytest

from sparring.contract.errors import Invalid
from sparring.gate.suite_file import SuiteFile
from sparring.qa.job import load_grading
from sparring.qa.manifest import load_manifest
from sparring.readers import Conversation, read
from sparring.reports.saved import as_baseline
from tests.readers.reading import refusal

TALK = [{"role": "customer", "content": "Hi."}, {"role": "agent", "content": "Hello."}]


@pytest.mark.parametrize("load", [load_grading, load_manifest, SuiteFile, as_baseline])
def test_a_pipe_is_refused_and_not_waited_for(tmp_path, load):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "not a regular file" in refusal(pipe)
    with pytest.raises(Invalid, match="not a regular file"):
        load(pipe)


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("text.yaml", f"a: &a {'x' * 2**20}\nb: [{'*a, ' * 17}]", "expands to more than 16 MB"),
        ("name.yaml", f"a: &a {'x' * 2**20}\nb: [{'{*a : 1}, ' * 17}]", "more than 16 MB"),
        ("flat.yaml", f"[{'1,' * 500_001}]", "has more than 500,000 values"),
        ("flat.json", f"[{'1,' * 500_001}1]", "has more than 500,000 values"),
    ],
    ids=lambda value: value[:9],
)
def test_a_small_document_cannot_become_a_huge_one(saved, name, content, why):
    with pytest.raises(Invalid, match=why):
        load_grading(saved(name, content))


@pytest.mark.parametrize("cell", ["x" * 100_000, '"' + "x\n" * 50_000 + '"'], ids=["line", "lines"])
def test_a_row_past_the_limit_is_never_cut_into_two(saved, cell):
    header = ",".join(["speaker", "text", *(f"c{number}" for number in range(11))])
    path = saved("wide.csv", f"{header}\nCustomer,Hi.\nAgent,Hello.{f',{cell}' * 11}\n")
    assert ":3: row longer than 1,048,576 characters" in refusal(path)


def test_an_overlong_conversation_is_refused_and_the_next_is_read(saved):
    rows = "1,Agent,a\n1,Customer,b\n" * 10_001 + "2,Agent,a\n2,Customer,b\n"
    long, short = read(saved("many.csv", f"call_id,speaker,text\n{rows}"))
    assert "more than 20,000 messages" in long.error.message
    assert short.id == "2"


def test_an_overlong_conversation_is_refused_without_reading_on(saved):
    rows = "Agent,a\nCustomer,b\n" * 10_001 + 'Agent,"never closed'
    assert "more than 20,000 messages" in refusal(saved("one.csv", f"speaker,text\n{rows}"))


def test_a_log_of_something_else_is_given_up_but_bad_rows_among_good_are_not(saved):
    junk, good = '{"level": "info"}\n' * 1500, json.dumps({"transcript": TALK}) + "\n"
    *errors, last = read(saved("log.jsonl", junk))
    assert (len(errors), "is given up" in last.error.message) == (1000, True)
    assert isinstance([*read(saved("calls.jsonl", good + junk + good))][-1], Conversation)


def test_json_of_countless_empty_objects_is_refused_unparsed(saved):
    assert "more than 2,000,000 objects" in refusal(saved("a.json", f"[{'{},' * 2_000_000}{{}}]"))
