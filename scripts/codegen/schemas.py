"""Messages as JSON Schema: as `to_json` writes them, and as `from_dict` reads them."""

from collections.abc import Collection
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from scripts.codegen import limits
from scripts.codegen.contract import Contract, field_rules, message_rules
from sparring.contract.shorthand import EXPANSIONS
from sparring.contract.to_json import enum_names, is_map, is_well_known, item_field

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
_SCALARS: dict[int, Schema] = {
    FieldDescriptor.TYPE_STRING: TEXT,
    FieldDescriptor.TYPE_BYTES: TEXT | {"contentEncoding": "base64"},
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_INT64: {"type": "integer", "format": "int64"},
    FieldDescriptor.TYPE_UINT32: {"type": "integer", "format": "int64", "minimum": 0},
    FieldDescriptor.TYPE_UINT64: {"type": "integer", "format": "int64", "minimum": 0},
}
_WELL_KNOWN: dict[str, Schema] = {
    "Empty": {"type": "object"},
    "Struct": {"type": "object"},
    "Timestamp": TEXT | {"format": "date-time"},
    "Value": {},
}


def described(schema: Schema, *sentences: str) -> Schema:
    text = " ".join(filter(None, sentences))
    return schema | {"description": text} if text else schema


class Responses:
    """No limits hold for a response, and later releases may add fields to it."""

    prefix = "#/components/schemas/"

    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.definitions: dict[str, Schema] = {}

    def name(self, message: Any) -> str:
        return str(message.name)

    def key(self, field: Any) -> str:
        return str(field.json_name)

    def reference(self, message: Any) -> Schema:
        if is_well_known(message):
            return _WELL_KNOWN[message.name]
        if (name := self.name(message)) not in self.definitions:
            self.definitions[name] = {}  # A message may hold others of its kind.
            self.definitions[name] = self.message(message)
        return {"$ref": self.prefix + name}

    def message(self, message: Any, without: Collection[str] = ()) -> Schema:
        notes = limits.message_notes(message, self.key)
        schema = described({"type": "object"}, self.contract.comment(message), *notes)
        fields = [field for field in message.fields if field.name not in without]
        schema["properties"] = {self.key(field): self.field(field) for field in fields}
        if present := [self.key(f) for f in self.required(message) if f.name not in without]:
            schema["required"] = present
        return schema

    def required(self, message: Any) -> list[Any]:
        return [f for f in message.fields if f.is_repeated or not (f.has_presence or f.enum_type)]

    def field(self, field: Any) -> Schema:
        schema = self.item(item_field(field))
        if is_map(field):
            schema = {"type": "object", "additionalProperties": schema}
        elif field.is_repeated:
            schema = {"type": "array", "items": schema}
        return described(schema, self.contract.comment(field.containing_type, field))

    def item(self, field: Any) -> Schema:
        if field.message_type:
            return self.reference(field.message_type)
        if not (enum := field.enum_type):
            return _SCALARS[field.type]
        names = enum_names(enum)
        notes = [
            f"{f'`{names[value.number]}`' if value.number else 'Left out'}: {comment}"
            for value in enum.values
            if (comment := self.contract.comment(enum, value))
        ]
        schema = TEXT | {"enum": [name for number, name in names.items() if number]}
        self.definitions[enum.name] = described(schema, self.contract.comment(enum), *notes)
        return {"$ref": self.prefix + enum.name}


class Requests(Responses):
    """With their limits and their short forms."""

    def name(self, message: Any) -> str:
        return str(message.name if message.name.endswith("Request") else f"{message.name}Input")

    def required(self, message: Any) -> list[Any]:
        return limits.required(message)

    def message(self, message: Any, without: Collection[str] = ()) -> Schema:
        schema = self.long_form(message, without)
        if message.full_name in EXPANSIONS:
            return {"anyOf": [*self._short_forms(message), schema]}
        return schema

    def long_form(self, message: Any, without: Collection[str]) -> Schema:
        schema = super().message(message, without) | {"additionalProperties": False}
        for oneof in message_rules(message).oneof:
            if oneof.required:
                keys = [self.key(message.fields_by_name[name]) for name in oneof.fields]
                schema["oneOf"] = [{"required": [key]} for key in keys]
        return schema

    def field(self, field: Any) -> Schema:
        rules = field_rules(field)
        schema = super().field(field) | limits.keywords(rules)
        if is_map(field):
            values = schema["additionalProperties"] | limits.keywords(rules.map.values)
            schema["additionalProperties"] = values
            if names := limits.keywords(rules.map.keys):
                schema["propertyNames"] = names
        elif field.is_repeated:
            schema["items"] = schema["items"] | limits.keywords(rules.repeated.items)
        others = [f"Rule: {words}." for words in limits.in_words(field, beyond_keywords=True)]
        return described(schema, schema.get("description", ""), *others)

    def _short_forms(self, message: Any) -> list[Schema]:
        """Each stands for one of the message's fields, and has that field's limits."""
        name = {
            "AllowedTools": "allowed",
            "Check": "text",
            "Criterion": "name",
            "ToolPattern": "name",
        }[message.name]
        form = self.field(message.fields_by_name[name]) | {"description": f"Short for `{name}`."}
        if message.name == "Criterion":
            return [form | {"pattern": "\\S", "description": "Its name and its only check."}]
        return [form, {"const": True}] if message.name == "AllowedTools" else [form]
