"""Google Speech-to-Text v1 and v2, diarized or with a channel for each speaker."""

from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft
from sparring.readers.speech import Heard, turns
from sparring.readers.values import as_seconds, as_text, fields, first, objects

NAME = "Google Speech-to-Text"


def matches(data: dict[str, Any]) -> bool:
    results = data.get("results")
    if isinstance(results, dict):
        return any(name.startswith("gs://") for name in results)
    return isinstance(results, list) and any(
        isinstance(result, dict) and "alternatives" in result for result in results
    )


def read(data: dict[str, Any]) -> Draft:
    results = [
        result | fields(result["alternatives"][0])
        for result in objects(_results(data["results"]))
        if result.get("alternatives")
    ]
    spoken = [result for result in results if result.get("transcript")]
    if len({result.get("channeltag") for result in spoken}) > 1:
        return Draft(turns(map(_by_channel, spoken)))

    # In v1, a later result repeats every word so far, with better speaker tags.
    diarized: list[Heard] = []
    for result in results:
        words = _words(result)
        if not any(word.speaker for word in words):
            continue
        if len(words) >= len(diarized) and _repeats(words, diarized):
            diarized.clear()
        diarized += words
    return Draft(turns(diarized or (Heard(result["transcript"]) for result in spoken)))


def _results(results: Any) -> object:
    """A v2 batch job lists its results by audio file."""
    if not isinstance(results, dict):
        return results
    if len(results) > 1:
        raise Invalid("holds the results of several recordings; save each as its own file")
    (file,) = objects(list(results.values()))
    if file.get("error"):
        raise Invalid(f"is a transcription that failed: {quoted(file['error'], 200)}")
    if "transcript" not in (result := fields(file.get("inlineresult", file))):
        raise Invalid("only says where its transcript is; download that file from Cloud Storage")
    return result["transcript"]["results"]


def _repeats(words: list[Heard], earlier: list[Heard]) -> bool:
    opening = [(word.text, word.start) for word in words[: len(earlier)]]
    return opening == [(word.text, word.start) for word in earlier]


def _by_channel(result: dict[str, Any]) -> Heard:
    channel, words = result.get("channeltag", 0), _words(result)
    end = as_seconds(first(result, "resultendtime", "resultendoffset"))
    # An offset of zero is left out of the JSON.
    start = (words[0].start or 0) if words and words[0].end else None
    return Heard(as_text(result["transcript"]), start, end, channel=channel)


def _words(result: dict[str, Any]) -> list[Heard]:
    return [
        Heard(
            as_text(word["word"]),
            as_seconds(first(word, "starttime", "startoffset")),
            as_seconds(first(word, "endtime", "endoffset")),
            word.get("speakertag") or word.get("speakerlabel"),
        )
        for word in objects(result.get("words", []))
    ]
