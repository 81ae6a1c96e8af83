"""WebVTT and SRT. The speaker is in a voice tag, `<v Sam>`, or starts the text, `Sam: Hello`."""

import html
import re
from collections.abc import Iterator

from webvtt import errors, srt, vtt
from webvtt.models import Caption

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft, Line, Speaker
from sparring.readers.labels import Labelled, is_field, labelled, names_a_speaker, speakers_among
from sparring.readers.speech import joined
from sparring.readers.text import lines_of
from sparring.readers.values import as_seconds

_TIMING = re.compile(r"\s*\d+:[\d:.,]{3,20}\s{0,9}[-–— ]{1,4}>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?(?:\s|(?=>))([^<>]{0,200})>")
# Only what the formats define, so that "<sam@example.com>" and "a < b" stay.
_TAG = re.compile(
    r"</?(?:[biucv]|ruby|rt|lang|font)(?:[.\s][^<>]{0,200})?>|<[\d:.]{5,15}>|\{\\an\d\}", re.I
)
_NEW_SPEAKER = re.compile(r"(>>|-) ?(?!\d)")
_SOUND = re.compile(r"\[[^\]]*\]|\([^)]*\)")


def read(text: str) -> Draft:
    cues = [(caption, list(_pieces(caption))) for caption in _captions(text)]
    labels = [[None if voice else _label(words) for voice, words in pieces] for _, pieces in cues]
    speakers = _speakers(labels)

    lines: list[Line] = []
    name, carried = "", 0
    for (caption, pieces), found in zip(cues, labels, strict=True):
        start, end = as_seconds(caption.start), as_seconds(caption.end)
        for index, ((voice, words), label) in enumerate(zip(pieces, found, strict=True)):
            if voice:
                name = voice
            elif label and label in speakers:
                name, words = label.name, label.text
            elif _SOUND.fullmatch(words) and not name:
                continue
            elif _NEW_SPEAKER.match(words) and (words[0] == ">" or index == 0):
                raise Invalid(f"marks a new speaker at {caption.start}, but does not name them")
            else:
                carried += index == 0
            lines.append(Line(Speaker.called(name), words, start, end))

    draft = Draft(joined(lines))
    if carried:
        draft.notes.append(f"Cues with no name went to the speaker before them: {carried}.")
    return draft


def _captions(text: str) -> list[Caption]:
    lines = [line.strip() for line in lines_of(text.strip())]
    is_vtt = text.lstrip().startswith("WEBVTT")
    try:
        captions: list[Caption] = vtt.parse(lines).captions if is_vtt else srt.parse(lines)
    except (errors.MalformedFileError, errors.MalformedCaptionError, ValueError):
        raise Invalid(
            "is neither WebVTT (which starts with WEBVTT) nor SRT (a cue number)"
        ) from None
    captions = [caption for caption in captions if caption.lines]

    # The library passes over what it cannot read, which would lose words without a sign.
    cues = 0
    for index, line in enumerate(lines):
        following = lines[index + 1] if index + 1 < len(lines) else ""
        cues += bool(following and (_TIMING.match(line) or "-->" in line))
        starts_block = index and line and not lines[index - 1]
        is_known = "-->" in line + following or line.startswith(("NOTE", "STYLE", "REGION"))
        if is_vtt and starts_block and not is_known and cues:
            raise Invalid(f"has text outside any cue: {quoted(line)}")
    if cues != len(captions):
        raise Invalid(f"has {cues} cues, but the times of only {len(captions)} can be read")
    return captions


def _pieces(caption: Caption) -> Iterator[tuple[str, str]]:
    """Each line of a cue with its voice, if it has one. A line may hold several voices."""
    voice = ""
    for line in caption.lines:
        for index, part in enumerate(_VOICE.split(line)):
            if index % 2:
                voice = html.unescape(part).strip() or "unnamed"
            elif words := html.unescape(_TAG.sub("", part)).strip():
                yield voice, words


def _label(words: str) -> Labelled | None:
    marker = _NEW_SPEAKER.match(words)
    return labelled(words[marker.end() :] if marker else words)


def _speakers(labels: list[list[Labelled | None]]) -> set[Labelled]:
    openers = [found[0] for found in labels if found]
    names = [label for label in openers if label and not is_field(label.name)]
    if len(names) == len(openers) > 1 and all(len(label.name.split()) <= 3 for label in names):
        # Every cue starts with a name, so a later colon is only a colon, unless the name is known.
        known = {label.name for label in names}
        later = (label for found in labels for label in found[1:] if label)
        return {
            *names,
            *(each for each in later if each.name in known or names_a_speaker(each.name)),
        }
    return speakers_among(label for found in labels for label in found if label)
