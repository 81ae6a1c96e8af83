import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator_service.scenarios.catalog import Catalog
from sparring.contract.documents import load
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict
from sparring.v1.rubric_pb2 import RubricFile
from sparring.v1.scenario_pb2 import Scenario
from tests.support.samples import SCENARIO


@pytest.fixture
def read(tmp_path):
    def read(text, name="rubric.yaml"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(path, RubricFile)

    return read


def test_a_sentence_is_a_whole_criterion(read):
    (criterion,) = read("rubric:\n  - The agent says sorry.").rubric
    assert (criterion.id, criterion.checks[0].text) == ("the-agent-says-sorry", criterion.name)


def test_a_bare_list_is_a_rubric(read):
    assert read("- The agent says sorry. # a remark") == read("rubric: [The agent says sorry.]")


def test_a_file_reads_the_same_however_it_was_saved(read):
    clean = read("rubric:\n- {id: a, must_pass: true, checks: [{said: '1628'}]}")
    assert (
        read("\ufeffRubric:\r\n\r\n- {ID: a, Must Pass: Yes, checks: [{said: 1628}]}\r\n") == clean
    )
    as_json = {"rubric": [{"id": "a", "mustPass": True, "checks": [{"said": 1628}]}]}
    assert read(json.dumps(as_json, indent="\t"), "rubric.JSON") == clean


@pytest.mark.parametrize("written", ["no", "0012", "1.10", "10:30", "2027-01-02"])
def test_text_that_looks_like_something_else_stays_as_written(read, written):
    assert read(f"objective: {written}\nrubric: [a]").objective == written


def test_anchors_and_merges_work(read):
    rubric = read("rubric:\n- &a {id: a, description: Kind., weight: 2}\n- {<<: *a, id: b}").rubric
    assert (rubric[1].id, rubric[1].weight) == ("b", 2)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "rubric:\n- a\n- id: b\n  description: c\n  weight: -1",
            r":5: rubric\[1\].weight: must be greater",
        ),
        (
            "rubric:\n- id: b\n  wieght: 1",
            r":3: rubric\[0\].wieght: unknown field; did you mean weight",
        ),
        ("rubric: [a, a]", "ids must be unique"),
        ("rubric: [a]\nrubric: [b]", ":2: rubric is given twice"),
        ("rubric: [a\n", ":2: "),
        ("", "is empty"),
        ("rubric:\n\t- a", ":2: .*not tabs"),
        ("rubric:\n- The agent quotes order #W12 back.", ":2: YAML takes the # for a comment"),
        ("rubric:\n- The agent says: sorry", "put quotes around text that holds a colon"),
        ("rubric: [é]".encode("utf-16"), "save it as UTF-8"),
        ("[" * 100_000, ":1: .*nest"),
        ("rubric: &a [*a]", "nested more than"),
        (ALIAS_BOMB, "expands to more than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_line(read, text, message):
    with pytest.raises(Invalid, match=message):
        read(text)


def test_json_round_trips():
    for preset in Catalog():
        assert from_dict(json.loads(json.dumps(to_dict(preset))), Scenario) == preset


names = st.sampled_from(
    [*SCENARIO, "checks", "weight", "max_turns", "tool_mocks", "results", "mood"]
)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
anything = st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(names, inner))


@given(st.dictionaries(names, anything))
def test_any_data_is_a_message_or_invalid(data):
    with suppress(Invalid):
        scenario = from_dict(data, Scenario)
        assert from_dict(to_dict(scenario), Scenario) == scenario
