"""Whatever a file holds, reading it gives conversations and `Unreadable`s, and raises nothing."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.contract.validation import validate
from sparring.readers import Conversation, read
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER
from tests.readers.reading import SAMPLES, conversation, said

ALL = sorted(SAMPLES.iterdir())
JSON = [path for path in ALL if path.suffix == ".json"]
AGENTS = st.sampled_from([None, "0", "1", "Sam", ",", " "])
SCRAPS = st.sampled_from([*':,;"\n\r[]{}<>*-&!#\t\\', "-->", "Agent:", "<v ", "9" * 30, "\n\n", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | SCRAPS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "text", "role", "name", "id", ""]), inner)
    ),
    max_leaves=4,
)
fuzz = settings(max_examples=400, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(path, agent):
    results = list(read(path, agent))
    assert results
    for result in results:
        if isinstance(result, Conversation):
            assert {entry.role for entry in result.transcript} == {ROLE_AGENT, ROLE_CUSTOMER}
            for entry in result.transcript:
                validate(entry)
        else:
            assert result.error.message.startswith(str(path))


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@fuzz
@given(st.sampled_from(JSON), st.data(), AGENTS)
def test_any_value_in_any_field_is_read_or_refused(folder, sample, data, agent):
    document = json.loads(sample.read_text())
    spots = list(places(document))
    holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    holder[key] = data.draw(VALUES)
    (path := folder / sample.name).write_text(json.dumps(document))
    check(path, agent)


@fuzz
@given(st.sampled_from([path for path in ALL if path not in JSON]), st.data(), AGENTS)
def test_a_damaged_file_is_read_or_refused(folder, sample, data, agent):
    content = sample.read_bytes()
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(SCRAPS.map(str.encode) | st.binary(max_size=3))
        content = content[:start] + patch + content[start + data.draw(st.integers(0, 30)) :]
    (path := folder / sample.name).write_bytes(content)
    check(path, agent)


@fuzz
@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cc", "Cs"])).map(str.strip).filter(bool),
        min_size=2,
        max_size=6,
    )
)
def test_whatever_follows_a_label_is_what_was_said(folder, texts):
    turns = [(("agent", "customer")[index % 2], text) for index, text in enumerate(texts)]
    lines = "\n".join(f"{role.title()}: {text}" for role, text in turns)
    (path := folder / "call.txt").write_text(lines, encoding="utf-8")
    assert said(conversation(path)) == turns
