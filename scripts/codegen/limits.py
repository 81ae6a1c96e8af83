"""What a request must satisfy, read from the `buf.validate` rules."""

from collections.abc import Callable
from datetime import UTC
from typing import Any

import protovalidate
from google.protobuf.message_factory import GetMessageClass

from scripts.codegen.contract import field_rules, message_rules
from sparring.contract.shorthand import ID_SOURCES

_KEYWORDS = {
    "min_len": "minLength",
    "max_len": "maxLength",
    "pattern": "pattern",
    "min_items": "minItems",
    "max_items": "maxItems",
    "max_pairs": "maxProperties",
    "gte": "minimum",
    "gt": "exclusiveMinimum",
    "lte": "maximum",
    "lt": "exclusiveMaximum",
}
_WORDS = {
    "min_len": "length ≥ {:,}",
    "max_len": "length ≤ {:,}",
    "pattern": "matches `{}`",
    "min_items": "items ≥ {:,}",
    "max_items": "items ≤ {:,}",
    "max_pairs": "entries ≤ {:,}",
    "gte": "≥ {}",
    "gt": "> {}",
    "lte": "≤ {}",
    "lt": "< {}",
}
_PARTS = {"items": "each", "keys": "keys", "values": "values"}
# JSON cannot break these two.
_IMPLIED = ("finite", "defined_only")


def required(message: Any) -> list[Any]:
    """The fields that JSON must give: those that the validator misses in an empty message."""
    violations = protovalidate.collect_violations(GetMessageClass(message)())
    missed = {bad.proto.field.elements[0].field_name for bad in violations if bad.proto.field}
    made = {"id"} if message.full_name in ID_SOURCES else set()
    return [field for field in message.fields if field.name in missed - made]


def keywords(rules: Any) -> dict[str, Any]:
    """The rules that JSON Schema can state. Its validators differ on `\\p`, and bound no dates."""
    return {
        _KEYWORDS[name]: value
        for name, value in _typed(rules)
        if name in _KEYWORDS and isinstance(value, int | float | str) and "\\p" not in str(value)
    }


def in_words(field: Any, *, beyond_keywords: bool = False) -> list[str]:
    return _words(field_rules(field), beyond_keywords)


def message_notes(message: Any, spell: Callable[[Any], str]) -> list[str]:
    """A sentence for each rule that spans fields."""
    rules = message_rules(message)
    groups = [
        ([message.fields_by_name[name] for name in oneof.fields], oneof.required)
        for oneof in rules.oneof
    ]
    # An `optional` field is a oneof of one.
    groups += [(oneof.fields, False) for oneof in message.oneofs if len(oneof.fields) > 1]
    choices = [
        f"{'Exactly' if needed else 'At most'} one of "
        f"{', '.join(f'`{spell(field)}`' for field in fields)} is set."
        for fields, needed in groups
    ]
    return choices + [f"Rule: {rule.message}." for rule in rules.cel]


def _words(rules: Any, beyond_keywords: bool) -> list[str]:
    stated = keywords(rules) if beyond_keywords else {}
    words = []
    for name, value in _typed(rules):
        if name in _PARTS:
            words += [f"{_PARTS[name]}: {each}" for each in _words(value, beyond_keywords)]
        elif name not in _IMPLIED and _KEYWORDS[name] not in stated:
            words.append(_WORDS[name].format(_shown(value)))
    return words + [rule.message for rule in rules.cel]


def _typed(rules: Any) -> list[tuple[str, Any]]:
    kind = rules.WhichOneof("type")
    return [(rule.name, value) for rule, value in getattr(rules, kind).ListFields()] if kind else []


def _shown(value: Any) -> Any:
    if hasattr(value, "ToDatetime"):
        return value.ToDatetime(UTC).date()
    return int(value) if isinstance(value, float) and value.is_integer() else value
