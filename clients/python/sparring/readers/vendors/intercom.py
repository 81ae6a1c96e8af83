"""Intercom: a conversation with its parts, in the current or the older shape."""

from typing import Any

from sparring.contract.errors import Invalid
from sparring.readers.draft import PRIVATE_NOTE, Draft, Part, Speaker
from sparring.readers.markup import text_of_html
from sparring.readers.values import as_moment, as_text, fields, first, objects

NAME = "Intercom"
_PARTS = {"admin": Part.AGENT, "team": Part.AGENT}
# The API returns only the newest parts.
_MOST_PARTS = 500


def matches(data: dict[str, Any]) -> bool:
    has_opening = "conversationmessage" in data or "source" in data
    return "conversationparts" in data or (has_opening and data.get("type") == "conversation")


def read(data: dict[str, Any]) -> Draft:
    if "conversationparts" not in data:
        raise Invalid("has no replies, as in Intercom's lists; retrieve the conversation by its id")
    listed = data["conversationparts"]
    listed = fields(listed) if isinstance(listed, dict) else {"conversationparts": listed}
    parts = objects(listed["conversationparts"])
    if len(parts) >= _MOST_PARTS and listed.get("totalcount", 0) > len(parts):
        raise Invalid(f"holds only {len(parts)} of its {listed['totalcount']} parts")

    draft = Draft(id=as_text(data.get("id")), started_at=as_moment(data.get("createdat")))
    opening = first(data, "source", "conversationmessage")
    for part in [fields(opening), *parts] if opening else parts:
        words = text_of_html(as_text(part.get("body")))
        if words or part.get("attachments"):
            draft.say(_speaker(part), words or "[attachment]")
    return draft


def _speaker(part: dict[str, Any]) -> Speaker:
    if "note" in as_text(part.get("parttype")).split("_"):
        return PRIVATE_NOTE
    author = fields(part["author"])
    kind = "bot" if author.get("fromaiagent") else author["type"]
    return Speaker.called(kind, author.get("name"), _PARTS.get(kind))
