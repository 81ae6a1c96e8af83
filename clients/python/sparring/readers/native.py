"""Sparring's own record: messages under `transcript`, with an id, objective and labels beside them.

A request to OpenAI or Anthropic is the same shape, with `messages` for `transcript`.
"""

from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers import messages, text
from sparring.readers.draft import Call, Draft
from sparring.readers.order import is_dated, is_newest_first, sure_moment, time_of
from sparring.readers.values import (
    as_flag,
    as_moment,
    as_plain,
    as_text,
    expecting,
    fields,
    first,
    objects,
)

NAME = "a list of messages"
MAX_MESSAGES = 20_000
_LISTS = ("transcript", "messages", "turns", "conversation", "utterances", "segments", "input")


def matches(data: dict[str, Any]) -> bool:
    return _said(data) is not None


def _said(data: dict[str, Any]) -> list[object] | str | None:
    for kind in (list, str):
        for name in _LISTS:
            if isinstance(said := data.get(name), kind):
                return said
    return None


def read(data: dict[str, Any]) -> Draft:
    said = _said(data)
    if isinstance(said, str) and said == data.get("input") and _reply(data):
        said = [{"role": "user", "content": said}]
    if isinstance(said, list):
        with expecting(NAME):
            draft = _from_messages([*said, *_reply(data)], objects(data.get("toolevents", [])))
    elif data.get("toolevents"):
        raise Invalid("tool_events need the transcript as a list of entries")
    else:
        draft = text.read(as_text(said))
    draft.tool_calls_visible = (
        as_flag(data.get("toolcallsvisible")) or "toolevents" in data or bool(data.get("tools"))
    )
    return draft


def describe(draft: Draft, data: dict[str, Any]) -> None:
    """Take what a record says about its conversation, where the reader found nothing better."""
    own_id = first(data, "callid", "conversationid", "id")
    draft.id = draft.id or as_text(own_id).strip()
    draft.objective = as_text(data.get("objective"))
    draft.hidden_context = as_text(data.get("hiddencontext"))
    if isinstance(agent := first(data, "agentname", "agentid", "agent"), str | int):
        draft.agent_name = draft.agent_name or str(agent)
    if not draft.started_at and (time := data.get("startedat") or time_of(data)):
        draft.started_at = sure_moment(time)
        if not draft.started_at and is_dated(time):
            draft.notes.append(f"Left out the date {quoted(time)}; write dates as 2027-01-31.")
    if isinstance(labels := data.get("labels"), dict):
        draft.labels = {name: as_plain(value) for name, value in labels.items()}


def _reply(data: dict[str, Any]) -> list[object]:
    """The model's last answer, which a log of one request keeps apart from the messages."""
    logged = fields(data["response"]) if isinstance(data.get("response"), dict) else data
    if choices := objects(logged.get("choices", [])):
        return [choices[0]["message"]]
    if logged is not data and logged.get("role") == "assistant":
        return [logged]
    return logged["output"] if isinstance(logged.get("output"), list) else []


def _from_messages(said: list[object], events: list[dict[str, Any]]) -> Draft:
    if len(said) > MAX_MESSAGES:
        raise Invalid(f"has more than {MAX_MESSAGES:,} messages")
    times = (time_of(fields(each)) if isinstance(each, dict) else None for each in said)
    if not events and is_newest_first([as_moment(time) if time else None for time in times]):
        said = said[::-1]
    calls: dict[int, list[Call]] = {}
    for event in events:
        after = as_plain(event.get("afterturns"))
        if not isinstance(after, int) or not 0 <= after <= len(said):
            raise Invalid(
                f"tool_events: after_turns must be from 0 to {len(said)}, not {quoted(after)}"
            )
        calls.setdefault(after, []).append(messages.own_call(event))

    draft = Draft()
    draft.lines += calls.get(0, [])
    for number, message in enumerate(said, 1):
        try:
            messages.add(draft, fields(message))
        except Invalid as error:
            raise Invalid(f"message {number}: {error.message}") from None
        draft.lines += calls.get(number, [])
    return draft
