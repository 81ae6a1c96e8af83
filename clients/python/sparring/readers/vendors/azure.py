"""Azure Speech (batch and fast transcription) and Azure Language conversations."""

from typing import Any

from sparring.readers.draft import Draft, Part, Speaker, part_named
from sparring.readers.speech import Heard, turns
from sparring.readers.values import as_seconds, as_text, fields, first, first_item, objects

NAME = "Azure"
_TICKS_PER_SECOND = 10_000_000


def matches(data: dict[str, Any]) -> bool:
    has_phrases = "text" in first_item(data.get("phrases"))
    return has_phrases or "recognizedphrases" in data or "conversationitems" in data


def read(data: dict[str, Any]) -> Draft:
    if "conversationitems" in data:
        return _conversation(data)
    if "recognizedphrases" in data:
        phrases = [each for each in objects(data["recognizedphrases"]) if each.get("nbest")]
        heard = [_heard(each, each["nbest"][0]["display"]) for each in phrases]
    else:
        heard = [_heard(each, each["text"]) for each in objects(data["phrases"])]
    return Draft(turns(heard))


def _heard(phrase: dict[str, Any], text: object) -> Heard:
    start, length = _seconds(phrase, "offset"), _seconds(phrase, "duration")
    end = None if start is None or length is None else round(start + length, 6)
    return Heard(as_text(text), start, end, phrase.get("speaker"), phrase.get("channel"))


def _seconds(phrase: dict[str, Any], name: str) -> float | None:
    if f"{name}inticks" in phrase:
        return as_seconds(phrase[f"{name}inticks"], _TICKS_PER_SECOND)
    return as_seconds(first(phrase, f"{name}milliseconds", name), 1000)


def _conversation(data: dict[str, Any]) -> Draft:
    draft = Draft(id=as_text(data.get("id")))
    for item in map(fields, data["conversationitems"]):
        role, participant = as_text(item.get("role")), item.get("participantid")
        # The third role, "Generic", says nothing.
        is_stated = part_named(role) is not Part.UNKNOWN
        speaker = Speaker.called(role, participant) if is_stated else Speaker.called(participant)
        draft.say(speaker, item["text"] if "text" in item else item["lexical"])
    return draft
