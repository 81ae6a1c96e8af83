"""How well yes-or-no answers agree with labels. An answer that is neither is always wrong."""

import math
from collections import Counter
from dataclasses import dataclass, field

from sparring.contract.intervals import wilson


@dataclass(slots=True)
class Agreement:
    counts: Counter[tuple[bool, bool | None]] = field(default_factory=Counter)
    """By label, then answer."""

    def add(self, label: bool, answer: bool | None) -> None:
        self.counts[label, answer] += 1

    def labelled(self, label: bool) -> int:
        return sum(self.counts[label, answer] for answer in (True, False, None))

    @property
    def accuracy(self) -> float | None:
        total = self.counts.total()
        return (self.counts[True, True] + self.counts[False, False]) / total if total else None

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of the two classes' recall. It needs rows of both."""
        if not (self.labelled(True) and self.labelled(False)):
            return None
        return (self._recall(True) + self._recall(False)) / 2

    @property
    def interval(self) -> tuple[float, float] | None:
        """95%, for balanced accuracy: each class's Wilson interval, joined by square-and-add."""
        if (centre := self.balanced_accuracy) is None:
            return None

        def reach(side: int) -> float:
            distances = (
                wilson(self.counts[label, label], self.labelled(label))[side] - self._recall(label)
                for label in (True, False)
            )
            return math.hypot(*distances) / 2

        return centre - reach(0), centre + reach(1)

    @property
    def kappa(self) -> float | None:
        """Cohen's: agreement beyond chance. There is none to measure if chance explains it all."""
        total = self.counts.total()
        agreed = self.counts[True, True] + self.counts[False, False]
        chance = sum(
            self.labelled(each) * (self.counts[True, each] + self.counts[False, each])
            for each in (True, False)
        )
        return (total * agreed - chance) / (total**2 - chance) if chance < total**2 else None

    def _recall(self, label: bool) -> float:
        return self.counts[label, label] / self.labelled(label)
