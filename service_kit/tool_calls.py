"""Matching a tool call against a name and some of its arguments, for rules and mocks alike."""

from collections.abc import Callable
from decimal import Decimal, InvalidOperation

from sparring.contract.to_json import to_dict
from sparring.v1.rubric_pb2 import ToolPattern
from sparring.v1.scenario_pb2 import ToolMock
from sparring.v1.transcript_pb2 import ToolCall


def matches(call: ToolCall, wanted: ToolPattern | ToolMock) -> bool:
    return call.name == wanted.name and argument_test(wanted)(to_dict(call.arguments))


def argument_test(wanted: ToolPattern | ToolMock) -> Callable[[object], bool]:
    """For trying one pattern on many calls' arguments, given as plain data."""
    any_order = isinstance(wanted, ToolPattern) and wanted.any_order
    arguments = to_dict(wanted.arguments)
    return lambda actual: _holds(actual, arguments, any_order)


def _holds(actual: object, wanted: object, any_order: bool) -> bool:
    """An object may have more keys than are wanted. A list must match item for item."""
    match actual, wanted:
        case dict(), dict():
            return all(
                key in actual and _holds(actual[key], wanted[key], any_order) for key in wanted
            )
        case list(), list() if len(actual) == len(wanted):
            if any_order:
                return _pair_off(actual, wanted)
            return all(_holds(*pair, any_order) for pair in zip(actual, wanted, strict=True))
        case (bool(), _) | (_, bool()):
            return actual is wanted
        case (str(text), int() | float() as number) | (int() | float() as number, str(text)):
            # A file cannot easily tell the id 1042 from the id "1042", and nor can a model.
            try:
                return Decimal(text) == Decimal(str(number))
            except InvalidOperation:
                return False
    return actual == wanted


def _pair_off(actual: list[object], wanted: list[object]) -> bool:
    """Give each wanted item its own actual one, moving earlier pairs where that makes room."""
    taken_by: dict[int, object] = {}

    def place(want: object) -> bool:
        # Breadth first. Each place reached notes who would move there, and from where.
        moves: dict[int, tuple[object, int | None]] = {}
        waiting: list[tuple[object, int | None]] = [(want, None)]
        unreached = sorted(range(len(actual)), key=taken_by.__contains__)
        for mover in waiting:
            for index in unreached:
                if index in moves or not _holds(actual[index], mover[0], any_order=True):
                    continue
                moves[index] = mover
                if index not in taken_by:
                    free: int | None = index
                    while free is not None:
                        taken_by[free], free = moves[free]
                    return True
                waiting.append((taken_by[index], index))
        return False

    return all(map(place, wanted))
