"""Holds a message to the limits written in its proto."""

import protovalidate
from google.protobuf.message import Message

from sparring.contract.errors import Invalid, Violation

_REPORTED = 8
_BYTES_SEARCHED_WHOLE = 2**15  # Every byte can break a rule, and each report takes time and memory.
_PLAINER = {
    "`\\S`": "must not be blank",
    "`[\\pL\\pN]`": "must hold a letter or a digit",
    "must be at least 1 characters": "is required",
}


def validate(message: Message) -> None:
    """Raise `Invalid`, naming each bad field and its rule, or in a large message the first."""
    if found := protovalidate.collect_violations(message, fail_fast=True):
        if message.ByteSize() <= _BYTES_SEARCHED_WHOLE:
            found = protovalidate.collect_violations(message)
        raise Invalid.of([_violation(each.proto) for each in found[:_REPORTED]])


def _violation(found: protovalidate.ViolationPb) -> Violation:
    steps = found.field.elements if found.field else ()
    path = ".".join(
        step.field_name + (f"[{step.subscript.value}]" if step.subscript else "") for step in steps
    )
    plainer = (text for ending, text in _PLAINER.items() if found.message.endswith(ending))
    return Violation(path, next(plainer, found.message))
