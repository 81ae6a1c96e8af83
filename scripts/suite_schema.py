"""Write the JSON Schema of a suite file, from the protos. With --check, fail if it is stale."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from buf.validate import validate_pb2
from scripts.protos import STUBS, build_image
from sparring.contract.shorthand import ID_SOURCES
from sparring.contract.to_json import enum_names, is_map, item_field
from sparring.v1.simulation_service_pb2 import SimulateRequest

Schema = dict[str, Any]

TARGET = STUBS / "sparring" / "gate" / "starter" / "suite.schema.json"
_TEXT = {"type": "string"}
_KEYWORDS = {
    "min_len": "minLength",
    "max_len": "maxLength",
    "min_items": "minItems",
    "max_items": "maxItems",
    "gte": "minimum",
    "gt": "exclusiveMinimum",
    "lte": "maximum",
}
_TYPES: dict[int, Any] = {
    # A text field takes an unquoted number as it is written.
    FieldDescriptor.CPPTYPE_STRING: ["string", "number"],
    FieldDescriptor.CPPTYPE_BOOL: "boolean",
    FieldDescriptor.CPPTYPE_DOUBLE: "number",
    FieldDescriptor.CPPTYPE_INT32: "integer",
}
_WELL_KNOWN: dict[str, Schema] = {"Struct": {"type": "object"}, "Value": {}}
_SHORTHAND: dict[str, list[Schema]] = {
    "Criterion": [_TEXT],
    "Check": [_TEXT],
    "ToolPattern": [_TEXT],
    "AllowedTools": [{"const": True}, {"type": "array", "items": {"$ref": "#/$defs/ToolPattern"}}],
}
_FROM_FILE = {"type": "object", "properties": {"file": _TEXT}, "required": ["file"]}
_MAY_BE_FILES = ("AgentSpec.prompt", "Scenario.policy")
_FROM_THE_COMMAND_LINE = ("baseline", "rejudge")
_ONLY_IN_FILES: dict[str, Schema] = {
    "SimulateRequest": {
        "$schema": _TEXT,
        "local": {"type": "boolean", "description": "Use the embedded models."},
    },
    "AgentSpec": {"python": _TEXT | {"description": "A function, as in agent.py:reply."}},
}


class Builder:
    def __init__(self) -> None:
        self.definitions: Schema = {}
        self._comments = _comments()

    def message(self, descriptor: Descriptor) -> Schema:
        fields = [each for each in descriptor.fields if each.name not in _FROM_THE_COMMAND_LINE]
        properties = {field.name: self._field(field) for field in fields}
        optional = {"id"} if descriptor.full_name in ID_SOURCES else set()
        schema = {
            "type": "object",
            "properties": properties | _ONLY_IN_FILES.get(descriptor.name, {}),
            "required": [f.name for f in fields if _is_required(f) and f.name not in optional],
            "additionalProperties": False,
        }
        short = _SHORTHAND.get(descriptor.name)
        return {"anyOf": [*short, schema]} if short else schema

    def _field(self, field: Any) -> Schema:
        schema = self._item(item_field(field))
        if is_map(field):
            schema = {"type": "object", "additionalProperties": schema}
        elif field.is_repeated:
            schema = {"type": "array", "items": schema | _limits(_rules(field).repeated.items)}
        schema = schema | _limits(_rules(field))
        name = f"{field.containing_type.name}.{field.name}"
        if name in _MAY_BE_FILES:
            schema = {"anyOf": [schema, _FROM_FILE]}
        return schema | ({"description": self._comments[name]} if name in self._comments else {})

    def _item(self, field: Any) -> Schema:
        if field.enum_type:
            return {"enum": list(enum_names(field.enum_type).values())[1:]}
        if not (message := field.message_type):
            return {"type": _TYPES[field.cpp_type]}
        if message.name in _WELL_KNOWN:
            return _WELL_KNOWN[message.name]
        if message.name not in self.definitions:
            self.definitions[message.name] = self.message(message)
        return {"$ref": f"#/$defs/{message.name}"}


def schema_text() -> str:
    builder, root = Builder(), SimulateRequest.DESCRIPTOR
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Sparring suite"}
    body = builder.message(root) | {"patternProperties": {"^x-": {}}}  # type: ignore[arg-type]
    return json.dumps(head | body | {"$defs": builder.definitions}, indent=2) + "\n"


def _rules(field: Any) -> Any:
    return field.GetOptions().Extensions[validate_pb2.field]


def _is_required(field: Any) -> bool:
    rules = _rules(field)
    filled = rules.string.min_len or rules.string.pattern or rules.repeated.min_items
    return bool(rules.required or (filled and not field.has_presence))


def _limits(rules: Any) -> Schema:
    typed = getattr(rules, kind).ListFields() if (kind := rules.WhichOneof("type")) else ()
    return {_KEYWORDS[rule.name]: value for rule, value in typed if rule.name in _KEYWORDS}


def _comments() -> dict[str, str]:
    """Each field's comment, by `Message.field`. Generated code does not keep them."""
    with tempfile.TemporaryDirectory() as scratch:
        build_image(image := Path(scratch, "image.binpb"))
        files = FileDescriptorSet.FromString(image.read_bytes()).file
    comments = {}
    for file in (each for each in files if each.package == "sparring.v1"):
        for location in file.source_code_info.location:
            match list(location.path):
                case [4, message_at, 2, field_at] if location.leading_comments:
                    message = file.message_type[message_at]
                    name = f"{message.name}.{message.field[field_at].name}"
                    comments[name] = " ".join(location.leading_comments.split())
    return comments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    if not parser.parse_args().check:
        TARGET.write_text(schema_text(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != schema_text():
        sys.exit("The suite's schema is stale, run `make protos`.")


if __name__ == "__main__":
    main()
