"""AssemblyAI, with speaker labels or several channels: utterances, words or sentences."""

from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft
from sparring.readers.speech import Heard, turns
from sparring.readers.values import as_seconds, as_text, first_item, objects

NAME = "AssemblyAI"
_UNITS = ("utterances", "words", "sentences", "paragraphs")
_MARKS = {"audiourl", "audioduration", "acousticmodel", "speechmodel"}


def matches(data: dict[str, Any]) -> bool:
    pieces = (first_item(data.get(unit)) for unit in _UNITS)
    is_own = any({"text", "start", "confidence"} <= piece.keys() for piece in pieces)
    is_marked = not _MARKS.isdisjoint(data) and not {*_UNITS, "error"}.isdisjoint(data)
    return (is_own or is_marked) and "transcript" not in data


def read(data: dict[str, Any]) -> Draft:
    if data.get("error"):
        raise Invalid(f"is a transcription that failed: {quoted(data['error'], 200)}")
    pieces = objects(next((data[unit] for unit in _UNITS if data.get(unit)), []))
    return Draft(turns(map(_heard, pieces)), id=as_text(data.get("id")))


def _heard(piece: dict[str, Any]) -> Heard:
    start, end = as_seconds(piece.get("start"), 1000), as_seconds(piece.get("end"), 1000)
    return Heard(as_text(piece["text"]), start, end, piece.get("speaker"), piece.get("channel"))
