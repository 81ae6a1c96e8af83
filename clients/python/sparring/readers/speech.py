"""Turns out of the phrases and single words that speech recognisers give."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from sparring.contract.errors import Invalid
from sparring.readers.draft import Call, Line, Speaker
from sparring.readers.values import as_text

# Between words on one channel, a longer silence lets the other channel's words come between.
_PAUSE_SECONDS = 1.0
_LONGEST_TURN = 5000
_SENTENCE_ENDS = (".", "?", "!", "。")


@dataclass(slots=True)
class Heard:
    """A phrase or a word."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: object = None
    channel: object = None


def turns(heard: Iterable[Heard]) -> list[Line | Call]:
    """Channels tell speakers apart exactly, so where there are several they outrank diarization."""
    channels: dict[str, list[Heard]] = {}
    pieces = [piece for piece in heard if piece.text.strip()]
    for piece in pieces:
        channels.setdefault(as_text(piece.channel), []).append(piece)
    if len({tuple(piece.text for piece in each) for each in channels.values()}) <= 1:
        # One channel, or a mono recording saved as stereo.
        pieces = next(iter(channels.values()), [])
        return joined(_line(piece, Speaker.called(piece.speaker)) for piece in _in_order(pieces))
    if all(piece.start is not None for piece in pieces):
        pieces = [phrase for each in channels.values() for phrase in _phrases(_in_order(each))]
    elif any(piece.end is None for piece in pieces) and _is_channel_by_channel(pieces, channels):
        raise Invalid("lists one channel after the other and lacks the times to interleave them")
    return joined(_line(piece, _on_channel(piece)) for piece in _in_order(pieces))


def joined(lines: Iterable[Line]) -> list[Line | Call]:
    """One line for each turn, so that a sentence cut across two cues can still be found."""
    result: list[Line] = []
    for line in (line for line in lines if line.text):
        last = result[-1] if result else None
        if last and last.speaker == line.speaker and len(last.text) < _LONGEST_TURN:
            last.text, last.end = f"{last.text} {line.text}", line.end
        else:
            result.append(line)
    return [*result]


def _is_channel_by_channel(pieces: list[Heard], channels: dict[str, list[Heard]]) -> bool:
    return len(list(groupby(piece.channel for piece in pieces))) == len(channels)


def _on_channel(piece: Heard) -> Speaker:
    """Speaker numbers start again on each channel. AssemblyAI's `1A` and `1B` do not."""
    channel, speaker = as_text(piece.channel), as_text(piece.speaker)
    is_within = speaker != channel and speaker.startswith(channel) and speaker[-1:].isalpha()
    return Speaker.called(speaker, channel) if is_within else Speaker.called(channel)


def _line(piece: Heard, speaker: Speaker) -> Line:
    return Line(speaker, piece.text.strip(), piece.start, piece.end)


def _in_order(pieces: list[Heard]) -> list[Heard]:
    for time in ("start", "end"):
        if all(getattr(piece, time) is not None for piece in pieces):
            return sorted(pieces, key=attrgetter(time))
    return pieces


def _phrases(pieces: list[Heard]) -> list[Heard]:
    """Words run together up to a pause or a full stop, so that overlap cuts no sentence up."""
    phrases: list[Heard] = []
    for piece in pieces:
        if phrases and _runs_on(last := phrases[-1], piece):
            last.text, last.end = f"{last.text} {piece.text}", piece.end
        else:
            phrases.append(replace(piece))
    return phrases


def _runs_on(last: Heard, piece: Heard) -> bool:
    if last.end is None or piece.start is None or len(last.text) > _LONGEST_TURN:
        return False
    is_word = " " not in piece.text.strip() and _on_channel(piece) == _on_channel(last)
    is_close = piece.start - last.end < _PAUSE_SECONDS
    return is_word and is_close and not last.text.endswith(_SENTENCE_ENDS)
