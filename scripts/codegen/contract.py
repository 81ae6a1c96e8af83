"""The contract as the documents need it: descriptors, comments, routes and rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from google.api import annotations_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from buf.validate import validate_pb2
from sparring.contract.to_json import enum_names
from sparring.v1 import access_pb2

# How a source location's path spells a declaration, and each of its members.
_DECLARATIONS = {4: ("message_type", "field"), 5: ("enum_type", "value"), 6: ("service", "method")}


class Contract:
    def __init__(self, image: Path) -> None:
        everything = FileDescriptorSet.FromString(image.read_bytes()).file
        own = [file for file in everything if file.package == "sparring.v1"]
        self._comments = dict(pair for file in own for pair in _comments(file))
        files = [import_module(f"{file.package}.{Path(file.name).stem}_pb2") for file in own]
        self.services = _sorted(file.DESCRIPTOR.services_by_name for file in files)
        self.messages = _sorted(file.DESCRIPTOR.message_types_by_name for file in files)
        self.enums = _sorted(file.DESCRIPTOR.enum_types_by_name for file in files)

    def comment(self, declaration: Any, member: Any = None) -> str:
        """On one line. Generated code does not keep comments, so they come from the image."""
        return self._comments.get((declaration.name, member.name if member else ""), "")


@dataclass(frozen=True)
class Route:
    verb: str
    path: str
    body: str
    """`*` for the whole request, a field's name, or empty for no body."""


def routes(method: Any) -> Iterator[Route]:
    first = method.GetOptions().Extensions[annotations_pb2.http]
    for rule in (first, *first.additional_bindings):
        if verb := rule.WhichOneof("pattern"):
            yield Route(verb, getattr(rule, verb).replace("=**}", "}"), rule.body)


def access_note(method: Any) -> str:
    access = method.GetOptions().Extensions[access_pb2.access]
    if not access.bucket:
        return ""
    needs = f"the scope `{access.scope}`" if access.scope else "any key"
    buckets: Any = access_pb2.Bucket.DESCRIPTOR
    return f"Needs {needs}, and counts against the `{enum_names(buckets)[access.bucket]}` limit."


def field_rules(field: Any) -> Any:
    return field.GetOptions().Extensions[validate_pb2.field]


def message_rules(message: Any) -> Any:
    return message.GetOptions().Extensions[validate_pb2.message]


def _sorted(groups: Iterator[Any]) -> list[Any]:
    return sorted((each for group in groups for each in group.values()), key=lambda x: x.name)


def _comments(file: Any) -> Iterator[tuple[tuple[str, str], str]]:
    for location in file.source_code_info.location:
        if not (text := " ".join(location.leading_comments.split())):
            continue
        match list(location.path):
            case [kind, index] if kind in _DECLARATIONS:
                yield (getattr(file, _DECLARATIONS[kind][0])[index].name, ""), text
            case [kind, index, 2, member] if kind in _DECLARATIONS:
                declarations, members = _DECLARATIONS[kind]
                declaration = getattr(file, declarations)[index]
                yield (declaration.name, getattr(declaration, members)[member].name), text
