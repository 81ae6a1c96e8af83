"""Finding the passages that show a statement: a quick model shortlists, a careful one decides."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from judge_service.scoring.embedded.passages import Passage
from judge_service.scoring.embedded.vocabulary import stems
from service_kit.embedded.entailment import Entailment, Inference

Pair = tuple[str, str]

# Scores and bars are log-odds. The models keep even odds for what follows word for word, and give
# an unrelated line -5 or less, so a fair paraphrase falls between.
LENIENT, EVEN, STRICT = -1.0, 0.0, 1.5

_QUICK_WEIGHT = 0.25
# A doubtful match on the check's own subject is usually right, and one on another subject wrong.
_SHARED_WORD = 1.5
_MOST_DOUBT = 1.25
_SHORT_CALL = 12


@dataclass(frozen=True, slots=True)
class Probe:
    statement: str
    passages: tuple[Passage, ...]
    bar: float = LENIENT
    preface: str = ""
    every: bool = False
    """Order matters, so the first match does not end the search."""

    def pair(self, passage: Passage) -> Pair:
        speaker, hearer = ("agent", "customer") if passage.by_agent else ("customer", "agent")
        says = (
            f"{self.preface} The {speaker} says"
            if self.preface
            else f"The {speaker} says to the {hearer}"
        )
        return f'{says}: "{passage.text}"', self.statement

    def short_pair(self, passage: Passage) -> Pair:
        speaker = "Agent" if passage.by_agent else "Customer"
        return f'{self.preface} {speaker}: "{passage.text}"'.lstrip(), self.statement


class _Memory:
    """A model that reads no pair twice. It lasts for one conversation."""

    def __init__(self, model: Entailment) -> None:
        self._model = model
        self.known: dict[Pair, Inference] = {}

    def read(self, pairs: Iterable[Pair]) -> None:
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.known]
        self.known.update(zip(new, self._model.infer(new), strict=True))

    def odds(self, pair: Pair) -> float:
        entail = min(max(self.known[pair].entail, 1e-4), 1 - 1e-4)
        return math.log(entail / (1 - entail))


class Search:
    def __init__(self, careful: Entailment, quick: Entailment) -> None:
        self._careful = _Memory(careful)
        self._quick = _Memory(quick)

    @property
    def tokens(self) -> int:
        models = (self._careful, self._quick)
        return sum(each.tokens for model in models for each in model.known.values())

    def prepare(self, probes: Sequence[Probe]) -> None:
        """Read for several probes at once, since full batches are far cheaper."""
        self._quick.read(probe.short_pair(each) for probe in probes for each in probe.passages)
        self._careful.read(probe.pair(each) for probe in probes for each in self._first(probe))
        self._careful.read(probe.pair(each) for probe in probes for each in self._needed(probe))

    def find(self, probe: Probe) -> list[Passage]:
        """The passages that show it, the clearest first."""
        self.prepare([probe])
        bar = _bar(probe)
        scores = {each.text: self._score(probe, each) for each in self._needed(probe)}
        found = [each for each in probe.passages if scores.get(each.text, -math.inf) >= bar]
        return sorted(found, key=lambda each: -scores[each.text])

    def find_together(self, probe: Probe) -> list[Passage]:
        """The likeliest passages, if they show it between them: "asks for a name and a date"."""
        parts = sorted(self._shortlist(probe)[:3])
        if len(parts) < 2:
            return []
        joined = replace(parts[-1], text=" … ".join(part.text for part in parts))
        return self.find(replace(probe, passages=(joined,), bar=STRICT))

    def infer(self, premise: str, statement: str) -> Inference:
        self._careful.read([(premise, statement)])
        return self._careful.known[premise, statement]

    def _first(self, probe: Probe) -> list[Passage]:
        return self._shortlist(probe)[: None if probe.every else 1]

    def _needed(self, probe: Probe) -> list[Passage]:
        first = self._first(probe)
        settled = any(self._score(probe, each) >= max(STRICT, _bar(probe)) for each in first)
        return first if settled else self._shortlist(probe)

    def _shortlist(self, probe: Probe) -> list[Passage]:
        """What the quick model likes, and the line that shares most words, which it can miss."""
        odds = {
            each: self._quick.odds(probe.short_pair(each))
            for each in {each.text: each for each in probe.passages}.values()
        }
        ranked = sorted(odds, key=odds.__getitem__, reverse=True)
        room = max(2, math.isqrt(len(ranked)) // 2)
        liked = ranked[:room] + [each for each in ranked[room : 3 * room] if odds[each] > LENIENT]
        subject = stems(probe.preface or probe.statement)
        akin = [each for each in ranked if subject & stems(each.text)]
        closest = sorted(akin, key=lambda each: -len(subject & stems(each.text)))[:1]
        return list(dict.fromkeys(liked + closest))

    def _score(self, probe: Probe, passage: Passage) -> float:
        careful = self._careful.odds(probe.pair(passage))
        quick = self._quick.odds(probe.short_pair(passage))
        akin = probe.bar < EVEN and bool(stems(probe.statement) & stems(passage.text))
        blend = careful + _QUICK_WEIGHT * (quick - careful) + _SHARED_WORD * akin
        # The quick model misses more than it invents, so it cannot veto a clear reading.
        return max(blend, careful - _MOST_DOUBT)


def _bar(probe: Probe) -> float:
    """It rises with the number of lines, as does the best score that chance alone gives."""
    lines = len({each.text for each in probe.passages})
    return min(probe.bar + math.log(max(1, lines / _SHORT_CALL)), max(probe.bar, STRICT) + 1)
