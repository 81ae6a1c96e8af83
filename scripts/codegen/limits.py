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
_UNITS = {"len": " characters", "items": " items", "pairs": " entries"}
_BOUNDS = {
    "min": "at least",
    "gte": "at least",
    "gt": "above",
    "max": "at most",
    "lte": "at most",
    "lt": "below",
}
_PARTS = {"items": "each", "keys": "keys", "values": "values"}
_IMPLIED_BY_JSON = ("finite", "defined_only")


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
    words, bounds, unit = [], {}, ""
    for name, value in _typed(rules):
        if name in _PARTS:
            words += [f"{_PARTS[name]}: {each}" for each in _words(value, beyond_keywords)]
        elif name in _IMPLIED_BY_JSON or _KEYWORDS[name] in stated:
            continue
        elif name == "pattern":
            words.append(f"matches `{value}`")
        else:
            bound, _, counted = name.partition("_")
            bounds[_BOUNDS[bound]] = _shown(value)
            unit = " bytes" if rules.HasField("bytes") else _UNITS.get(counted, "")
    return _range(bounds, unit) + words + [rule.message for rule in rules.cel]


def _range(bounds: dict[str, str], unit: str) -> list[str]:
    if bounds.keys() == {"at least", "at most"}:
        return [f"{bounds['at least']} to {bounds['at most']}{unit}"]
    if unit and bounds == {"at least": "1"}:
        return ["not empty"]
    ends = [f"{end} {bounds[end]}" for end in dict.fromkeys(_BOUNDS.values()) if end in bounds]
    return [" and ".join(ends) + unit] if ends else []


def _typed(rules: Any) -> list[tuple[str, Any]]:
    kind = rules.WhichOneof("type")
    return [(rule.name, value) for rule, value in getattr(rules, kind).ListFields()] if kind else []


def _shown(value: Any) -> str:
    if hasattr(value, "ToDatetime"):
        return str(value.ToDatetime(UTC).date())
    return f"{value:,}".removesuffix(".0")
