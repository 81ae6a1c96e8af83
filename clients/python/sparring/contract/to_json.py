"""Messages as JSON: camelCase names, lower-case enum values, false and zero present."""

import base64
import json
import math
from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message


def to_dict(message: Message) -> Any:
    """A message as plain data. A well-known type such as `Value` takes its standard JSON form."""
    descriptor: Any = message.DESCRIPTOR
    if is_well_known(descriptor):
        return _well_known(message)
    plain: dict[str, Any] = {}
    for field, convert in _converters(descriptor):
        value = getattr(message, field.name)
        if is_map(field):
            plain[field.json_name] = {key: convert(value[key]) for key in sorted(value)}
        elif field.is_repeated:
            plain[field.json_name] = [convert(item) for item in value]
        elif message.HasField(field.name) if field.has_presence else value or not field.enum_type:
            plain[field.json_name] = convert(value)
    return plain


def to_json(message: Message, *, indent: int | None = None) -> str:
    return json.dumps(to_dict(message), ensure_ascii=False, indent=indent)


@cache
def enum_names(enum: EnumDescriptor) -> dict[int, str]:
    """Each value's short name: `MOOD_ANGRY` is "angry"."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values}


def enum_name(enum: Any, number: int) -> str:
    """The short name of one value: `enum_name(Mood, MOOD_ANGRY)` is "angry"."""
    return enum_names(enum.DESCRIPTOR)[number]


def is_well_known(descriptor: Descriptor) -> bool:
    return descriptor.full_name.startswith("google.protobuf.")


@cache
def is_map(field: FieldDescriptor) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def item_field(field: Any) -> Any:
    """The field that describes one value: a map's value field, or else the field itself."""
    return field.message_type.fields_by_name["value"] if is_map(field) else field


def _well_known(message: Any) -> Any:
    """Protobuf keeps free-form JSON in no order, and with 7 as 7.0. This undoes both."""
    match message.DESCRIPTOR.name:
        case "Struct":
            return {key: _well_known(message.fields[key]) for key in sorted(message.fields)}
        case "ListValue":
            return [_well_known(item) for item in message.values]
        case "Value":
            return _free_value(message)
    return json_format.MessageToDict(message)


def _free_value(value: Any) -> Any:
    match kind := value.WhichOneof("kind"):
        case None | "null_value":
            return None
        case "struct_value" | "list_value":
            return _well_known(getattr(value, kind))
        case "number_value":
            number = value.number_value
            if not math.isfinite(number):
                return json.dumps(number)  # gRPC can carry NaN, and JSON only the word.
            return int(number) if number.is_integer() and abs(number) <= 2**53 else number
    return getattr(value, kind)


@cache
def _converters(descriptor: Descriptor) -> list[tuple[FieldDescriptor, Callable[[Any], Any]]]:
    return [(field, _converter(item_field(field))) for field in descriptor.fields]


def _converter(field: FieldDescriptor) -> Callable[[Any], Any]:
    if field.message_type:
        return to_dict
    if field.enum_type:
        names = enum_names(field.enum_type)
        return lambda number: names.get(number, number)
    if field.type == FieldDescriptor.TYPE_BYTES:
        return lambda data: base64.b64encode(data).decode()
    return lambda value: value
