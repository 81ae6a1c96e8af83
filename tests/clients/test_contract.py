"""The OpenAPI document agrees with the gateway, and a break of the contract is refused."""

import json
import subprocess

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from jsonschema import Draft202012Validator

from scripts.protos import BASELINE, ROOT, refuse_breaks
from tests.support.samples import SCENARIO, TRANSCRIPT

DOCUMENT = json.loads((ROOT / "docs" / "openapi.json").read_text())
TOOL_RULES = [{"toolCalled": "refund"}, {"noOtherCalls": ["lookup"]}, {"noOtherCalls": True}]


def validator(part):
    (media,) = part["content"].values()
    return Draft202012Validator(media["schema"] | {"components": DOCUMENT["components"]})


@pytest.mark.parametrize(
    ("fields", "accepted"),
    [
        ({}, True),
        ({"rubric": ["The agent apologises."]}, True),
        ({"rubric": [{"name": "Tools", "checks": TOOL_RULES}]}, True),
        ({"hiddenFacts": [{"topic": "the address", "wording": "I live at 4 Elm Row."}]}, True),
        ({"title": "x" * 300}, True),
        ({"title": "x" * 301}, False),
        ({"persona": {"mood": "angry"}}, False),
        ({"persona": {"name": "Noor", "mood": "livid"}}, False),
        ({"rubric": [" "]}, False),
        ({"rubric": [f"Check {n}." for n in range(13)]}, False),
        ({"rubric": [{"id": "a", "weight": 0, "checks": ["Apologises."]}]}, False),
        ({"rubric": [{"id": "a", "checks": [{"said": "sorry", "neverSaid": "no"}]}]}, False),
        ({"colour": "red"}, False),
    ],
)
def test_the_document_accepts_what_the_gateway_accepts(fields, accepted, stack):
    path = "/api/v1/practice-studio/turn"
    body = {"scenario": SCENARIO | fields, "transcript": TRANSCRIPT}
    with stack.http() as http:
        assert http.post(path, json=body).status_code == (200 if accepted else 422)
    assert validator(DOCUMENT["paths"][path]["post"]["requestBody"]).is_valid(body) == accepted


def test_every_line_of_a_stream_is_as_documented(stack):
    path = "/api/v1/persona-simulation:stream"
    body = {"scenarios": [SCENARIO | {"maxTurns": 1}], "agent": {"prompt": "Help."}}
    with stack.http() as http:
        events = [json.loads(line) for line in http.post(path, json=body).iter_lines()]
    assert [next(iter(event)) for event in events] == ["started", "result", "report"]
    documented = validator(DOCUMENT["paths"][path]["post"]["responses"]["200"])
    for event in events:
        documented.validate(event)
    assert not documented.is_valid({"result": events[1]["result"] | {"status": "PASS"}})


def test_a_field_may_be_added_but_not_renamed(tmp_path):
    image, path = FileDescriptorSet.FromString(BASELINE.read_bytes()), tmp_path / "image.binpb"
    file = next(file for file in image.file if file.name == "sparring/v1/usage.proto")
    fields = file.message_type[0].field

    text, single = FieldDescriptorProto.TYPE_STRING, FieldDescriptorProto.LABEL_OPTIONAL
    fields.add(name="added", json_name="added", number=999, type=text, label=single)
    path.write_bytes(image.SerializeToString())
    refuse_breaks(path)

    fields[0].name = "renamed"
    path.write_bytes(image.SerializeToString())
    with pytest.raises(subprocess.CalledProcessError) as failure:
        refuse_breaks(path)
    assert failure.value.returncode == 100  # buf's code for findings, not for a failure to run
