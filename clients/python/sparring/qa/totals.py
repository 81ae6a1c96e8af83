"""Running totals of a job, in memory that does not grow with it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sparring.contract.to_json import enum_name
from sparring.qa.job import Result, Scored, Unscored
from sparring.v1.score_pb2 import Outcome, Verdict


@dataclass(slots=True)
class Spend:
    cents: float | None = 0
    """None once a model with no known price has taken part."""
    reused: int = 0

    def add(self, *results: Result) -> None:
        for result in results:
            if not isinstance(result, Scored):
                continue
            if result.reused:
                self.reused += 1
            elif result.score.usage.unpriced or self.cents is None:
                self.cents = None
            else:
                self.cents += result.score.usage.cost_cents


@dataclass(slots=True)
class CriterionTotals:
    outcomes: Counter[str] = field(default_factory=Counter)
    points: float = 0

    @property
    def mean(self) -> float | None:
        applied = self.outcomes.total() - self.outcomes["not_applicable"]
        return self.points / applied if applied else None


@dataclass(slots=True)
class Totals:
    verdicts: Counter[str] = field(default_factory=Counter)
    unscored: int = 0
    criteria: dict[tuple[str, str], CriterionTotals] = field(
        default_factory=lambda: defaultdict(CriterionTotals)
    )
    """By name and fingerprint."""
    spend: Spend = field(default_factory=Spend)

    def add(self, result: Result) -> None:
        if isinstance(result, Unscored):
            self.unscored += 1
            return
        self.spend.add(result)
        self.verdicts[enum_name(Verdict, result.score.verdict)] += 1
        for criterion in result.score.criteria:
            totals = self.criteria[criterion.name, criterion.fingerprint]
            totals.outcomes[enum_name(Outcome, criterion.outcome)] += 1
            totals.points += criterion.score

    def __str__(self) -> str:
        verdicts = ", ".join(f"{self.verdicts[v]:,} {v}" for v in ("pass", "partial", "fail"))
        unscored = f" {self.unscored:,} could not be scored." if self.unscored else ""
        return f"Scored {self.verdicts.total():,}: {verdicts}.{unscored}"
