"""Plain data to messages, with every mistake reported at its field."""

import base64
import difflib
import math
import re
from functools import cache
from typing import Any, Self, TypeVar

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from sparring.contract.errors import Invalid, quoted
from sparring.contract.shorthand import EXPANSIONS, ID_SOURCES, id_from
from sparring.contract.to_json import enum_names, is_map, is_well_known, item_field

M = TypeVar("M", bound=Message)

# Each level of free-form JSON costs up to three of the 100 levels that protobuf will parse.
MAX_JSON_DEPTH = 25
_QUOTE_IT = "put quotes around text that holds a colon"
_INTEGER_RANGES = {
    FieldDescriptor.CPPTYPE_INT32: range(-(2**31), 2**31),
    FieldDescriptor.CPPTYPE_UINT32: range(2**32),
    FieldDescriptor.CPPTYPE_INT64: range(-(2**63), 2**63),
    FieldDescriptor.CPPTYPE_UINT64: range(2**64),
}


class Spelled(str):
    """A file's unquoted number, date or boolean. A text field takes it as written: `0012`, `no`."""

    value: object

    def __new__(cls, text: str, value: object) -> Self:
        spelled = super().__new__(cls, text)
        spelled.value = value
        return spelled


def from_dict(data: object, kind: type[M]) -> M:
    """Build a message. Names may be in any case, and null means absent. Limits are not checked."""
    descriptor: Any = kind.DESCRIPTOR
    if is_well_known(descriptor):
        return _well_known(data, kind, "")
    return kind(**_fields(data, descriptor, ""))


def _fields(data: object, descriptor: Descriptor, path: str) -> dict[str, Any]:
    if expand := EXPANSIONS.get(descriptor.full_name):
        data = expand(data)
    fields: dict[str, Any] = {}
    for key, value in _mapping(data, path).items():
        field = _field(descriptor, key, path)
        where = f"{path}.{field.name}" if path else field.name
        if field.name in fields:
            raise Invalid.field(where, "is given twice")
        if value is not None:
            fields[field.name] = _value(value, field, where)

    for oneof in descriptor.oneofs:
        if len(given := [field.name for field in oneof.fields if field.name in fields]) > 1:
            raise Invalid.field(path, f"only one of {', '.join(given)} can be set")
    for source in ID_SOURCES.get(descriptor.full_name, ()):
        if not fields.get("id") and fields.get(source):
            fields["id"] = id_from(fields[source])
    return fields


def _field(descriptor: Descriptor, key: str, path: str) -> FieldDescriptor:
    known = _fields_by_spelling(descriptor)
    if field := known.get(key) or known.get(_folded(key)):
        return field
    names = [field.name for field in descriptor.fields]
    close = difflib.get_close_matches(_folded(key)[:60], list(known), n=1)
    hint = (
        f"did you mean {known[close[0]].name}?"
        if close
        else f"expected {', '.join(names) or 'none'}"
    )
    if str(key).count(" ") > 1:
        hint = _QUOTE_IT
    raise Invalid.field(f"{path}.{key}" if path else str(key), f"unknown field; {hint}")


def _value(value: object, field: FieldDescriptor, path: str) -> Any:
    if is_map(field):
        items = _mapping(value, path).items()
        return {
            _text(key, path): _item(item, item_field(field), f"{path}[{key}]")
            for key, item in items
        }
    if not field.is_repeated:
        return _item(value, field, path)
    if not isinstance(value, list | tuple):
        raise Invalid.field(path, "must be a list")
    return [_item(item, field, f"{path}[{index}]") for index, item in enumerate(value)]


def _item(value: Any, field: FieldDescriptor, path: str) -> Any:
    if field.type == FieldDescriptor.TYPE_STRING:
        return _text(value, path)
    if field.message_type:
        if isinstance(value, Message):
            return value
        if is_well_known(field.message_type):
            return _well_known(value, GetMessageClass(field.message_type), path)
        return _fields(value, field.message_type, path)
    if field.enum_type:
        return _enum(value, field.enum_type, path)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return _bytes(value, path)

    value = value.value if isinstance(value, Spelled) else value
    if field.type != FieldDescriptor.TYPE_BOOL:
        return _number(value, field, path)
    if not isinstance(value, bool):
        raise Invalid.field(path, "must be true or false")
    return value


def _mapping(value: object, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Invalid.field(path, "must be an object of named fields")
    return value


def _text(value: object, path: str) -> str:
    if not isinstance(value, str):
        hint = f"; {_QUOTE_IT}" if isinstance(value, dict) else ""
        raise Invalid.field(path, f"must be text{hint}")
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise Invalid.field(path, "is not valid Unicode")
    return str(value)


def _bytes(value: object, path: str) -> bytes:
    try:
        return base64.b64decode(_text(value, path), validate=True)
    except ValueError:
        raise Invalid.field(path, "must be base64") from None


def _number(value: Any, field: FieldDescriptor, path: str) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise Invalid.field(path, f"must be a number, not {quoted(value)}")
    if (allowed := _INTEGER_RANGES.get(field.cpp_type)) is None:
        return number
    # A float would round a 64-bit integer, which standard protobuf JSON sends as text.
    exact = re.fullmatch(r"-?[0-9]{1,20}", str(value))
    whole = int(value) if exact else int(number)
    if not number.is_integer() or whole not in allowed:
        raise Invalid.field(path, f"must be a whole number from {allowed[0]} to {allowed[-1]}")
    return whole


def _enum(value: object, enum: EnumDescriptor, path: str) -> int:
    if (number := _enum_by_spelling(enum).get(_folded(value))) is None:
        choices = ", ".join(name for number, name in enum_names(enum).items() if number)
        raise Invalid.field(path, f"must be one of {choices}, not {quoted(value)}")
    return number


def _well_known(value: object, kind: type[M], path: str) -> M:
    try:
        plain: Any = _plain(value, path, MAX_JSON_DEPTH)
        return json_format.ParseDict(plain, kind())
    except (json_format.ParseError, ValueError, TypeError, OverflowError, SystemError) as error:
        if kind.__name__ == "Timestamp":
            shape = f"must be a time like 2027-01-31T09:00:00Z, not {quoted(value)}"
            raise Invalid.field(path, shape) from None
        raise Invalid.field(path, f"is not a valid {kind.__name__}: {error}") from None


def _plain(value: object, path: str, depth: int) -> object:
    if depth < 0:
        raise Invalid.field(path, f"is nested more than {MAX_JSON_DEPTH} deep")
    if isinstance(value, dict):
        return {_text(key, path): _plain(item, path, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, path, depth - 1) for item in value]
    value = value.value if isinstance(value, Spelled) else value
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid.field(path, "holds a number that is not finite")
    if isinstance(value, int) and abs(value) > 2**53:
        return str(value)  # Protobuf holds JSON numbers as doubles, which would change a long id.
    return _text(value, path) if isinstance(value, str) else value


def _folded(name: object) -> str:
    return re.sub(r"[-_ ]", "", str(name)).lower()


@cache
def _fields_by_spelling(descriptor: Descriptor) -> dict[str, FieldDescriptor]:
    return {
        spelling: field
        for field in descriptor.fields
        for spelling in (field.name, field.json_name, _folded(field.name))
    }


@cache
def _enum_by_spelling(enum: EnumDescriptor) -> dict[str, int]:
    return {
        _folded(spelling): number
        for number, name in enum_names(enum).items()
        for spelling in (name, enum.values_by_number[number].name)
    }
