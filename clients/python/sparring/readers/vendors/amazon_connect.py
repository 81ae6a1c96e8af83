"""Amazon Connect: Contact Lens (voice, chat, real time), chat transcripts, Call Analytics."""

from collections.abc import Iterator
from typing import Any

from sparring.contract.errors import Invalid
from sparring.readers.draft import Draft, Part, Speaker
from sparring.readers.values import (
    as_moment,
    as_seconds,
    as_text,
    fields,
    first_item,
    objects,
    parse_json,
)

NAME = "Amazon Contact Lens"
_EVENTS = ("EVENT", "CONNECTION_ACK", "MESSAGE_METADATA")
_MARKS = {"participantid", "participantrole", "absolutetime"}


def matches(data: dict[str, Any]) -> bool:
    segments = data.get("segments")
    has_segments = isinstance(segments, list) and any(
        isinstance(segment, dict) and "Transcript" in segment for segment in segments
    )
    return has_segments or not _MARKS.isdisjoint(first_item(data.get("transcript")))


def read(data: dict[str, Any]) -> Draft:
    _check_whole(data)
    items = objects(data["transcript"]) if "transcript" in data else list(_spoken(data["segments"]))
    for item in items:
        item |= fields(item.get("time", {}))
    if all(map(_moment, items)):
        items.sort(key=_moment)
    elif all(_start(item) is not None for item in items):
        items.sort(key=lambda item: _start(item) or 0)

    people = {each.get("participantid"): each for each in objects(data.get("participants", []))}
    contact = fields(data.get("customermetadata", {})) | data
    draft = Draft(id=as_text(contact.get("contactid")))
    draft.started_at = _moment(items[0])
    for item in items:
        who = people.get(item.get("participantid"), {}) | item
        label = who.get("participantrole", who.get("participantid"))
        # A supervisor who barges in speaks for the company, but is not the agent under review.
        part = Part.ASIDE if label == "SUPERVISOR" else None
        draft.say(
            Speaker.called(label, who.get("displayname"), part),
            _words(item),
            _start(item),
            as_seconds(item.get("endoffsetmillis"), 1000),
        )
    return draft


def _check_whole(data: dict[str, Any]) -> None:
    if data.get("nexttoken"):
        raise Invalid("is one page of a longer transcript; join the pages and drop NextToken")
    if "segments" in data and not data.keys().isdisjoint(("eventtype", "streamingeventtype")):
        raise Invalid(
            "is one event of a live stream; put a contact's segments in one Segments list"
        )
    if "segments" in data and data.get("status") in ("IN_PROGRESS", "FAILED"):
        raise Invalid(f"may lack the end of the conversation, as its Status is {data['status']}")


def _spoken(segments: object) -> Iterator[dict[str, Any]]:
    """The other real-time segments are categories, events, summaries and unfinished utterances."""
    for segment in objects(segments):
        if "transcript" in segment:
            yield fields(segment["transcript"])
        elif "attachments" in segment:
            yield fields(segment["attachments"]) | {"type": "ATTACHMENT"}


def _moment(item: dict[str, Any]) -> Any:
    return as_moment(item.get("absolutetime"))


def _start(item: dict[str, Any]) -> float | None:
    return as_seconds(item.get("beginoffsetmillis"), 1000)


def _words(item: dict[str, Any]) -> object:
    kind = as_text(item.get("contenttype"))
    if item.get("type") == "ATTACHMENT":
        return "[attachment]"
    if ".event." in kind or item.get("type") in _EVENTS:
        return ""
    if kind.endswith(".interactive"):
        return parse_json(item["content"])["data"]["content"].get("title", item["content"])
    return item["content"]
