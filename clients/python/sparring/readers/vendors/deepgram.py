"""Deepgram, diarized or multichannel: utterances, words or paragraphs."""

from collections.abc import Iterator
from typing import Any

from sparring.readers.draft import Draft
from sparring.readers.speech import Heard, turns
from sparring.readers.values import as_seconds, as_text, fields, first, objects

NAME = "Deepgram"


def matches(data: dict[str, Any]) -> bool:
    results = data.get("results")
    return isinstance(results, dict) and ("channels" in results or "utterances" in results)


def read(data: dict[str, Any]) -> Draft:
    results = fields(data["results"])
    if utterances := objects(results.get("utterances", [])):
        heard = [_heard(each, each["transcript"]) for each in utterances]
    else:
        channels = enumerate(objects(results["channels"]))
        heard = [piece for number, channel in channels for piece in _channel(channel, number)]
    return Draft(turns(heard), id=as_text(fields(data.get("metadata", {})).get("requestid")))


def _channel(channel: dict[str, Any], number: int) -> Iterator[Heard]:
    best = fields(channel["alternatives"][0])
    if words := objects(best.get("words", [])):
        for word in words:
            yield _heard(word | {"channel": number}, first(word, "punctuatedword", "word"))
    elif "paragraphs" in best:
        for paragraph in objects(best["paragraphs"]["paragraphs"]):
            text = " ".join(sentence["text"] for sentence in paragraph["sentences"])
            yield _heard(paragraph | {"channel": number}, text)
    else:
        yield Heard(as_text(best["transcript"]))


def _heard(item: dict[str, Any], text: object) -> Heard:
    start, end = as_seconds(item.get("start")), as_seconds(item.get("end"))
    return Heard(as_text(text), start, end, item.get("speaker"), item.get("channel"))
