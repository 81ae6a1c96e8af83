"""Who spoke when, in seconds from the start of a call, and what that says of the agent."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from sparring.v1.run_pb2 import VoiceTurn
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry, Role

BREATH = 0.7
"""A shorter silence is part of an utterance."""
YIELD_WITHIN = 1.5
CUT_OFF = " [cut off]"
# A stall could shift a delay by its own length, and delays are promised to within this.
_TOLERABLE_STALL = 0.1


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def shared(self, other: "Span") -> float:
        return max(0, min(self.end, other.end) - max(self.start, other.start))


class CutIn(NamedTuple):
    line: Span
    sent_until: float
    """How far the agent's audio already reached when the customer began."""


def utterances(speech: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in speech:
        if joined and span.start - joined[-1].end < BREATH:
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def turns(speech: Sequence[Span], others: Sequence[Span]) -> list[list[Span]]:
    """One speaker's speech, parted where the other began, but never within an utterance."""
    own = [utterance.start for utterance in utterances(speech)]
    theirs = [other.start for other in others]

    def others_before(span: Span) -> int:
        return bisect_right(theirs, own[bisect_right(own, span.start) - 1])

    return [list(turn) for _, turn in groupby(speech, others_before)]


def timed_entry(role: Role.ValueType, content: str, speech: Sequence[Span]) -> Entry:
    start, end = round(speech[0].start, 3), round(speech[-1].end, 3)
    return Entry(role=role, content=content, start_seconds=start, end_seconds=end)


@dataclass(slots=True)
class Timeline:
    lines: dict[Span, str] = field(default_factory=dict)
    """What the customer said."""
    heard: dict[Span, str] = field(default_factory=dict)
    """What the agent was understood to say."""
    speech: list[Span] = field(default_factory=list)
    """Wherever the agent's voice was detected."""
    cut_ins: list[CutIn] = field(default_factory=list)
    clears: list[float] = field(default_factory=list)
    """When the agent took back audio that had yet to play."""
    stalls: list[Span] = field(default_factory=list)
    """When this process was too busy to keep time."""

    def transcript(self) -> list[Entry]:
        return [entry for entry, _ in self._entries()]

    def voice_turns(self) -> list[VoiceTurn]:
        entries = self._entries()
        measured = []
        for number, (entry, span) in enumerate(entries, 1):
            if entry.role == ROLE_AGENT:
                own = [part for part in self.speech if part.shared(span)]
                overlap = sum(part.shared(line) for part in own for line in self.lines)
                turn = VoiceTurn(
                    entry=number,
                    response_delay_seconds=(
                        self._delay(entries[number - 2][1], span) if number > 1 else None
                    ),
                    overlap_seconds=round(overlap, 3),
                    yielded=self._yielded(span),
                )
                measured.append(turn)
        return measured

    def _entries(self) -> list[tuple[Entry, Span]]:
        said = [(span, ROLE_CUSTOMER, text) for span, text in self.lines.items()]
        said += [(span, ROLE_AGENT, text + self._mark(span)) for span, text in self.heard.items()]
        merged: list[tuple[Span, Role.ValueType, str]] = []
        for span, role, text in sorted(said):
            # A rule must find a phrase even if the agent paused in the middle of it.
            if merged and role == merged[-1][1] == ROLE_AGENT:
                first, _, before = merged.pop()
                span, text = Span(first.start, span.end), f"{before} {text}"
            merged.append((span, role, text))
        return [(timed_entry(role, text, [span]), span) for span, role, text in merged]

    def _mark(self, span: Span) -> str:
        cleared = any(span.start < at < span.end + BREATH for at in self.clears)
        return CUT_OFF if cleared or self._yielded(span) else ""

    def _delay(self, line: Span, answer: Span) -> float | None:
        first, last = sorted([line.end, answer.start])
        # Audio that arrived during a stall is dated to about its beginning.
        wait = Span(first, last + _TOLERABLE_STALL)
        if any(stall.seconds > _TOLERABLE_STALL and stall.shared(wait) for stall in self.stalls):
            return None
        return round(answer.start - line.end, 3)

    def _yielded(self, span: Span) -> bool | None:
        cut_in = next((c for c in self.cut_ins if span.start < c.line.start < span.end), None)
        if cut_in is None:
            return None
        line = cut_in.line
        stopped = max(each.end for each in utterances(self.speech) if each.start < line.end)
        if stopped > line.start + YIELD_WITHIN:
            return False
        cleared = any(line.start <= at < stopped + BREATH for at in self.clears)
        # An agent that had already sent its last word shows nothing by falling silent.
        return True if cleared or stopped > cut_in.sent_until else None
