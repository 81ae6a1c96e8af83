"""Amazon Transcribe, with speaker labels or channel identification."""

from typing import Any

from sparring.readers.draft import Draft
from sparring.readers.speech import Heard, turns
from sparring.readers.values import as_seconds, as_text, fields, objects

NAME = "Amazon Transcribe"


def matches(data: dict[str, Any]) -> bool:
    results = data.get("results")
    return isinstance(results, dict) and "transcripts" in results


def read(data: dict[str, Any]) -> Draft:
    results = fields(data["results"])
    if channels := objects(fields(results.get("channellabels", {})).get("channels", [])):
        speakers = _speakers_by_time(results) if len(channels) == 1 else {}
        heard = [
            word
            for channel in channels
            for word in _words(channel["items"], speakers, channel["channellabel"])
        ]
    elif results.get("items"):
        heard = _words(results["items"], _speakers_by_time(results))
    else:
        segments = objects(results["audiosegments"])
        heard = [_heard(segment, segment["transcript"]) for segment in segments]
    return Draft(turns(heard), id=as_text(data.get("jobname")))


def _speakers_by_time(results: dict[str, Any]) -> dict[float | None, object]:
    """Older jobs name the speaker only here, beside each word's start."""
    labels = results.get("speakerlabels", {})
    return {
        as_seconds(item["starttime"]): segment["speakerlabel"]
        for each in objects(labels if isinstance(labels, list) else [labels])
        for segment in objects(each.get("segments", []))
        for item in [segment, *objects(segment.get("items", []))]
    }


def _words(
    items: object, speakers: dict[float | None, object], channel: object = None
) -> list[Heard]:
    words: list[Heard] = []
    for item in objects(items):
        word = _heard(item, item["alternatives"][0]["content"])
        if item.get("type") != "punctuation":
            word.speaker = word.speaker or speakers.get(word.start)
            word.channel = word.channel or channel
            words.append(word)
        elif words:
            words[-1].text += word.text
    return words


def _heard(item: dict[str, Any], text: object) -> Heard:
    start, end = as_seconds(item.get("starttime")), as_seconds(item.get("endtime"))
    return Heard(as_text(text), start, end, item.get("speakerlabel"), item.get("channellabel"))
