"""Finding the passages that show a statement: a quick model shortlists, a careful one decides."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from judge_service.scoring.embedded.passages import Passage
from service_kit.embedded.entailment import Entailment, Inference

Pair = tuple[str, str]

# Scores and bars are log-odds.
_BAR = -0.5
_SCREEN_WEIGHT = 0.25
_ALWAYS_READ = 3
_MOST_READ = 8
_SHORT_CALL = 12


@dataclass(frozen=True, slots=True)
class Probe:
    statement: str
    passages: tuple[Passage, ...]
    preface: str = ""
    every: bool = False
    """Order matters, so the first match does not end the search."""
    strictness: float = 0

    def pair(self, passage: Passage) -> Pair:
        speaker, hearer = ("agent", "customer") if passage.by_agent else ("customer", "agent")
        opening = (
            f"{self.preface} The {speaker} says"
            if self.preface
            else f"The {speaker} says to the {hearer}"
        )
        return f'{opening}: "{passage.text}"', self.statement

    @property
    def bar(self) -> float:
        """It rises with the number of lines, as does the best score that chance alone gives."""
        lines = len({passage.text for passage in self.passages})
        return _BAR + self.strictness + 0.7 * math.log(max(1, lines / _SHORT_CALL))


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
        return sum(
            each.tokens for model in (self._careful, self._quick) for each in model.known.values()
        )

    def prepare(self, probes: Sequence[Probe]) -> None:
        """Read for several probes at once, since full batches are far cheaper."""
        self._quick.read(probe.pair(each) for probe in probes for each in probe.passages)
        lists = [(probe, self._shortlist(probe)) for probe in probes if probe.passages]
        self._careful.read(pairs[0] for _, pairs in lists)
        self._careful.read(
            pair
            for probe, pairs in lists
            if probe.every or self._score(pairs[0]) < probe.bar
            for pair in pairs
        )

    def find(self, probe: Probe) -> list[Passage]:
        """The passages that show it, the clearest first."""
        self.prepare([probe])
        read = [pair for pair in self._shortlist(probe) if pair in self._careful.known]
        scores = {pair: self._score(pair) for pair in read if self._score(pair) >= probe.bar}
        found = [passage for passage in probe.passages if probe.pair(passage) in scores]
        return sorted(found, key=lambda passage: -scores[probe.pair(passage)])

    def find_together(self, probe: Probe) -> list[Passage]:
        """The likeliest passages, if they show it between them: "asks for a name and a date"."""
        shortlist = self._shortlist(probe)[:_ALWAYS_READ]
        parts = list({p.text: p for p in probe.passages if probe.pair(p) in shortlist}.values())
        if len(parts) < 2:
            return []
        joined = replace(max(parts), text=" … ".join(part.text for part in sorted(parts)))
        return self.find(replace(probe, passages=(joined,), strictness=1))

    def infer(self, premise: str, statement: str) -> Inference:
        self._careful.read([(premise, statement)])
        return self._careful.known[premise, statement]

    def _shortlist(self, probe: Probe) -> list[Pair]:
        pairs = dict.fromkeys(map(probe.pair, probe.passages))
        ranked = sorted(pairs, key=self._quick.odds, reverse=True)
        extra = int(math.sqrt(len(ranked)) / 3)
        likely = [pair for pair in ranked[: _MOST_READ + 2 * extra] if self._quick.odds(pair) > 0]
        return ranked[: max(len(likely), _ALWAYS_READ + max(0, extra - 1))]

    def _score(self, pair: Pair) -> float:
        careful, quick = self._careful.odds(pair), self._quick.odds(pair)
        return careful + _SCREEN_WEIGHT * (quick - careful)
