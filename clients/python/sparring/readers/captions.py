"""WebVTT and SRT. The speaker is in a voice tag, `<v Sam>`, or starts the text, `Sam: Hello`."""

import html
import re
from collections.abc import Iterator

from webvtt import Caption, WebVTT, WebVTTError

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft, Line, Speaker
from sparring.readers.labels import Labelled, is_field, labelled, names_a_speaker, speakers_among
from sparring.readers.speech import joined
from sparring.readers.text import lines_of
from sparring.readers.values import as_seconds

# A cue's times, even with a damaged arrow or start.
_TIMING = re.compile(r"\d+:[\d:.,]{3,20}\s{0,9}[-–— ]{1,4}(>|&gt;)|\S{1,20} --(>|&gt;) \d+:\d")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?(?:\s|(?=>))([^<>]{0,200})>")
# Only what the formats define, so that "<sam@example.com>" and "a < b" stay.
_TAG = re.compile(
    r"</?(?:[biucv]|ruby|rt|lang|font)(?:[.\s][^<>]{0,200})?>|<[\d:.]{5,15}>|\{\\an\d\}", re.I
)
_FONT = re.compile(r"<(/?\s*)font\b", re.I)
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
    is_vtt = lines[0].startswith("WEBVTT")
    if not is_vtt:
        # The library would name each colour, in time that grows with the square of their number.
        lines = [_FONT.sub(r"<\1b", line) for line in lines]
    try:
        parsed = WebVTT.from_buffer(lines, format="vtt" if is_vtt else "srt")
    except WebVTTError:
        raise Invalid(
            "is neither WebVTT (which starts with WEBVTT) nor SRT (a cue number)"
        ) from None
    _check_nothing_lost(parsed, lines)
    if not is_vtt:
        # The library escapes SRT's text, and with it the voice tags that some tools write there.
        for caption in parsed.captions:
            caption.lines = [html.unescape(line) for line in caption.lines]
    return [caption for caption in parsed.captions if caption.lines]


def _check_nothing_lost(parsed: WebVTT, lines: list[str]) -> None:
    """The library skips a cue that it cannot read, or takes it for more of the block before."""
    first_cue = next((number for number, line in enumerate(lines, 1) if _TIMING.match(line)), 0)
    for block in parsed.parse_issues:
        is_header = block.line + len(block.lines) <= first_cue
        is_wordless = _TIMING.match(block.lines[-1]) or block.lines[0] in ("STYLE", "REGION")
        if not (is_header or is_wordless):
            raise Invalid(f"has text outside any cue that can be read: {quoted(block.lines[-1])}")
    for line in (*parsed.metadata, *(line for each in parsed.captions for line in each.lines)):
        if _TIMING.match(line):
            raise Invalid(f"has a cue whose times cannot be read: {quoted(html.unescape(line))}")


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
