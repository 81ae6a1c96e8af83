"""The API reference, in Markdown."""

from collections.abc import Iterable, Iterator
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from scripts.codegen import limits
from scripts.codegen.contract import Contract, access_note, routes
from sparring.contract.to_json import enum_names, is_map, item_field

_HEAD = """\
<!-- Generated from protos/ by `make protos`. Do not edit. -->

# API reference

Every method and message of the package `sparring.v1`. [The API](api.md) explains keys, errors,
streams and JSON, and [openapi.json](openapi.json) describes the HTTP routes for tools.
Fields go by their JSON names, and enum values by both of theirs. Limits hold for requests."""
_FOREIGN = {
    "Empty": "nothing",
    "HttpBody": "raw bytes",
    "Struct": "JSON object",
    "Timestamp": "timestamp",
    "Value": "JSON value",
}


def reference(contract: Contract) -> str:
    return "\n\n".join(filter(None, _paragraphs(contract))) + "\n"


def _paragraphs(contract: Contract) -> Iterator[str]:
    yield _HEAD
    overview = ((_link(each), contract.comment(each)) for each in contract.services)
    yield _table(("Service", "Purpose"), overview)
    for service in contract.services:
        yield from (f"## {service.name}", contract.comment(service))
        for method in service.methods:
            yield f"### {service.name}.{method.name}"
            yield f"{contract.comment(service, method)} {access_note(method)}".strip()
            yield _signature(method)

    yield "## Messages"
    for message in contract.messages:
        notes = limits.message_notes(message, lambda field: field.json_name)
        yield from (f"### {message.name}", " ".join([contract.comment(message), *notes]))
        if message.fields:
            yield _table(("Field", "Type", "Limits", "Meaning"), _fields(contract, message))

    yield "## Enums"
    for enum in contract.enums:
        yield from (f"### {enum.name}", contract.comment(enum))
        yield _table(("JSON", "Protobuf", "Meaning"), _values(contract, enum))


def _signature(method: Any) -> str:
    takes = f"{'a stream of ' * method.client_streaming}{_link(method.input_type)}"
    gives = _link(method.output_type)
    gives = f"a stream of {gives}" if method.server_streaming else gives
    http = [
        f"- `{route.verb.upper()} {route.path}`"
        + (f", with `{route.body}` as the body" if route.body not in ("", "*") else "")
        for route in routes(method)
    ]
    return "\n".join([f"- Takes {takes}, returns {gives}", *(http or ["- gRPC only"])])


def _fields(contract: Contract, message: Any) -> Iterator[tuple[str, ...]]:
    required = limits.required(message)
    for field in message.fields:
        rules = limits.in_words(field)
        if field in required:
            rules = ["required", *(rule for rule in rules if not rule.startswith("is required"))]
        meaning = contract.comment(message, field)
        yield f"`{field.json_name}`", _type(field), "; ".join(rules), meaning


def _values(contract: Contract, enum: Any) -> Iterator[tuple[str, ...]]:
    for value in enum.values:
        short = f"`{enum_names(enum)[value.number]}`" if value.number else "left out"
        yield short, f"`{value.name}`", contract.comment(enum, value)


def _type(field: Any) -> str:
    item = item_field(field)
    scalar = FieldDescriptorProto.Type.Name(item.type).removeprefix("TYPE_").lower()
    name = _link(named) if (named := item.message_type or item.enum_type) else scalar
    if field.is_repeated:
        return f"{'map' if is_map(field) else 'list'} of {name}"
    return f"optional {name}" if field.has_presence and not field.message_type else name


def _link(declaration: Any) -> str:
    if declaration.full_name.startswith("google."):
        return _FOREIGN[declaration.name]
    return f"[{declaration.name}](#{declaration.name.lower()})"


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in (head, *rows))
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join([first, "|---" * len(head) + "|", *rest])
