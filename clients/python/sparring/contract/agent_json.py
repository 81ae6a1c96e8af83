"""An agent's side of a conversation as plain data, the same for a function and an endpoint."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import jiter

from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.transcript_pb2 import ROLE_CUSTOMER, Entry

# Frameworks differ in these names. Passed over, arguments would slip by a rule that forbids them.
_ARGUMENTS = ("arguments", "args", "input", "parameters")
_RESULT = ("result", "output")


def chat_messages(transcript: Iterable[Entry]) -> list[dict[str, str]]:
    return [
        {"role": "user" if each.role == ROLE_CUSTOMER else "assistant", "content": text}
        for each in transcript
        if (text := each.content)
    ]


def read_reply(said: object, calls: object, ended: object = None) -> RespondResponse:
    """`said` is a text or several. `calls` is None if the agent does not show its calls."""
    messages = said if isinstance(said, list | tuple) else [said] if said else []
    fields = {"messages": messages, "ended": ended}
    if calls is not None:
        is_silent = not any(str(message).strip() for message in messages)
        made, handed_back = sort_calls(calls, waiting=is_silent)
        fields["made"] = {"calls": [call_fields(call) for call in made]}
        fields["handed_back"] = [call_fields(call) for call in handed_back]
    return from_dict(fields, RespondResponse)


def sort_calls(calls: object, waiting: bool) -> tuple[Sequence[Any], Sequence[Any]]:
    """The calls that the agent made, and those that it hands back.

    A call is handed back if it has no result and the agent is `waiting` for one.
    """
    if not isinstance(calls, list | tuple) or not all(isinstance(call, dict) for call in calls):
        raise Invalid("its tool calls are not a list of objects")
    if not waiting:
        return calls, ()
    return (
        [call for call in calls if not call.keys().isdisjoint(_RESULT)],
        [call for call in calls if call.keys().isdisjoint(_RESULT)],
    )


def call_fields(call: Any) -> dict[str, Any]:
    """A `ToolCall`'s fields, from its own shape or from OpenAI's. Arguments may be JSON text."""
    with suppress(AttributeError, KeyError, ValueError):
        function = call.get("function") or call
        name, arguments = function["name"], _first(function, _ARGUMENTS) or {}
        if isinstance(arguments, str):
            arguments = jiter.from_json(arguments.encode(), allow_inf_nan=False)
        if isinstance(name, str) and isinstance(arguments, dict):
            return {"name": name, "arguments": arguments, "result": _first(call, _RESULT)}
    raise Invalid("a tool call lacks a name, or its arguments are not a JSON object")


def _first(data: dict[str, Any], names: Sequence[str]) -> Any:
    return next((data[name] for name in names if name in data), None)
