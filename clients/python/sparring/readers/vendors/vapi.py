"""Vapi: a call, or the end-of-call report that its webhook sends."""

from typing import Any

from sparring.readers import messages, text
from sparring.readers.draft import Draft, Speaker
from sparring.readers.values import (
    as_moment,
    as_seconds,
    as_text,
    fields,
    first,
    first_item,
    folded,
    objects,
)

NAME = "Vapi"


def matches(data: dict[str, Any]) -> bool:
    is_timed = "secondsfromstart" in first_item(data.get("messages"))
    return is_timed or "endedreason" in data or isinstance(data.get("artifact"), dict)


def read(data: dict[str, Any]) -> Draft:
    call = fields(data.get("call", {})) | data
    call |= {name: value for name, value in fields(call.get("artifact", {})).items() if value}
    if call.get("messages"):
        draft = Draft(tool_calls_visible=True)
        for message in objects(call["messages"]):
            _add(draft, message)
    else:
        draft = text.read(call["transcript"])
    draft.id = as_text(call.get("id"))
    draft.agent_name = as_text(call.get("assistant", {}).get("name", call.get("assistantid")))
    draft.started_at = as_moment(call.get("startedat"))
    return draft


def _add(draft: Draft, message: dict[str, Any]) -> None:
    role = folded(message["role"])
    if role == "toolcalls":
        for call in objects(message["toolcalls"]):
            messages.add_call(draft, call)
    elif role == "toolcallresult":
        draft.answer(first(message, "toolcallid", "name"), message.get("result"))
    elif role == "functioncall":
        draft.call(None, message["name"], message.get("args"))
    elif role == "functionresult":
        draft.answer(message["name"], message.get("result"))
    elif role in ("bot", "user") and "message" in message:
        start = as_seconds(message.get("secondsfromstart"))
        length = as_seconds(message.get("duration"), 1000)
        end = None if start is None or length is None else round(start + length, 6)
        draft.say(Speaker.called(role), message["message"], start, end)
    else:
        messages.add(draft, message)
