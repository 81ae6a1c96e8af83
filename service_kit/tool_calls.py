"""Matching a tool call against a name and some of its arguments, for rules and mocks alike."""

from decimal import Decimal, InvalidOperation

from sparring.contract.to_json import to_dict
from sparring.v1.rubric_pb2 import ToolPattern
from sparring.v1.scenario_pb2 import ToolMock
from sparring.v1.transcript_pb2 import ToolCall


def matches(call: ToolCall, wanted: ToolPattern | ToolMock) -> bool:
    return call.name == wanted.name and _holds(to_dict(call.arguments), to_dict(wanted.arguments))


def _holds(actual: object, wanted: object) -> bool:
    """An object may have more keys than are wanted. A list must match item for item."""
    match actual, wanted:
        case dict(), dict():
            return all(
                key in actual and _holds(actual[key], value) for key, value in wanted.items()
            )
        case list(), list():
            return len(actual) == len(wanted) and all(map(_holds, actual, wanted))
        case (bool(), _) | (_, bool()):
            return actual is wanted
        case (str(text), int() | float() as number) | (int() | float() as number, str(text)):
            # A file cannot easily tell the id 1042 from the id "1042", and nor can a model.
            try:
                return Decimal(text) == Decimal(str(number))
            except InvalidOperation:
                return False
    return actual == wanted
