"""Retell: a call or a chat."""

from typing import Any

from sparring.readers.draft import Draft, Part, Speaker
from sparring.readers.values import as_moment, as_seconds, as_text, first, objects

NAME = "Retell"
_WITH_CALLS = ("transcriptwithtoolcalls", "messagewithtoolcalls", "scrubbedtranscriptwithtoolcalls")


def matches(data: dict[str, Any]) -> bool:
    return any(data.get(name) for name in (*_WITH_CALLS, "transcriptobject"))


def read(data: dict[str, Any]) -> Draft:
    with_calls = next((data[name] for name in _WITH_CALLS if data.get(name)), None)
    draft = Draft(
        id=as_text(first(data, "callid", "chatid")),
        agent_name=as_text(first(data, "agentname", "agentid")),
        started_at=as_moment(data.get("starttimestamp")),
        tool_calls_visible=bool(with_calls),
    )
    for item in objects(with_calls or data["transcriptobject"]):
        _add(draft, item)
    return draft


def _add(draft: Draft, item: dict[str, Any]) -> None:
    role = item["role"]
    if role == "tool_call_invocation":
        draft.call(item["toolcallid"], item["name"], item.get("arguments"))
    elif role == "tool_call_result":
        result = item.get("content")
        has_failed = item.get("successful") is False
        draft.answer(item["toolcallid"], {"error": result} if has_failed else result)
    elif role == "dtmf":
        draft.say(Speaker.called("user"), f"[keypad: {item['digit']}]")
    elif not role.endswith("_transition"):
        # The person who takes a transfer is neither the agent under review nor its customer.
        speaker = Speaker.called(role, part=Part.ASIDE if role == "transfer_target" else None)
        words = objects(item.get("words") or [{}])
        start, end = as_seconds(words[0].get("start")), as_seconds(words[-1].get("end"))
        draft.say(speaker, item["content"], start, end)
