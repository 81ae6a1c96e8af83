"""The judge's findings against a person's labels, row by row."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.contract.to_json import enum_name
from sparring.qa.agreement import Agreement
from sparring.qa.job import Result, Unscored
from sparring.readers import Conversation, Unreadable
from sparring.readers.values import folded
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_MISSED, Finding, Outcome, Score

OBJECTIVE = "objective_met"
ANSWERS = {OUTCOME_MET: True, OUTCOME_MISSED: False}
_SPELLINGS = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "met", "pass"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "missed", "fail"), False),
    **dict.fromkeys(("none", "null", "nan", "", "n/a", "na", "not_applicable"), None),
}


@dataclass(slots=True)
class _Label:
    agreement: Agreement = field(default_factory=Agreement)
    neither: Counter[str] = field(default_factory=Counter)
    """The outcomes that were neither met nor missed."""
    unscored: int = 0
    reruns: Counter[bool] = field(default_factory=Counter)
    """By whether the rerun gave the first run's outcome."""


@dataclass(frozen=True, slots=True)
class Row:
    conversation: Conversation
    labels: dict[str, bool]


class Calibration:
    def __init__(self, rubric: Sequence[Criterion], objective: str) -> None:
        names = [*(criterion.id for criterion in rubric), OBJECTIVE]
        self._names = {folded(name): name for name in names}
        if len(self._names) < len(names):
            raise Invalid(f"Criterion ids must differ in their letters, and from {OBJECTIVE}.")
        self._objective = objective
        self._labels = {name: _Label() for name in names}
        self._rows: Counter[str] = Counter()
        self._disagreements: list[dict[str, Any]] = []
        self.unknown_labels: Counter[str] = Counter()
        self.errors: list[Unscored] = []

    def rows(self, found: Iterable[Conversation | Unreadable]) -> Iterator[Row]:
        """Those worth judging. The rest are counted here."""
        for each in found:
            if isinstance(each, Unreadable):
                self._fail(Unscored(each.source, each.error))
                continue
            try:
                labels = self._labels_of(each)
            except Invalid as error:
                self._fail(Unscored.of(each, error))
                continue
            if labels:
                yield Row(each, labels)
            else:
                self._rows["unlabelled"] += 1

    def add(self, row: Row, first: Result, *reruns: Result) -> None:
        if isinstance(first, Unscored):
            self._fail(first)
            for name in row.labels:
                self._labels[name].unscored += 1
            return
        self._rows["scored"] += 1
        judged = _judged(first.score)
        for name, label in row.labels.items():
            self._compare(row.conversation, name, label, judged[name])
        for rerun in reruns:
            if isinstance(rerun, Unscored):
                self.errors.append(rerun)
                continue
            again = _judged(rerun.score)
            for name in row.labels:
                self._labels[name].reruns[again[name].outcome == judged[name].outcome] += 1

    def report(self) -> dict[str, Any]:
        labels = {
            name: _figures(label)
            for name, label in self._labels.items()
            if name != OBJECTIVE or label.unscored or label.agreement.counts
        }
        known = [each["balanced_accuracy"] for each in labels.values() if each["interval"]]
        return {
            "rows": {kind: self._rows[kind] for kind in ("scored", "unscored", "unlabelled")},
            "mean_balanced_accuracy": fmean(known) if known else None,
            "labels": labels,
            "disagreements": self._disagreements,
            "errors": [each.as_dict() for each in self.errors],
            "unknown_labels": sorted(self.unknown_labels),
        }

    def _fail(self, unscored: Unscored) -> None:
        self._rows["unscored"] += 1
        self.errors.append(unscored)

    def _labels_of(self, conversation: Conversation) -> dict[str, bool]:
        labels: dict[str, bool | None] = {}
        for written, value in conversation.labels.items():
            spelling = str(value).strip().lower()
            if (name := self._names.get(folded(written))) is None:
                self.unknown_labels[written] += 1
            elif name in labels:
                raise Invalid(f"labels.{name}: is given twice")
            elif spelling not in _SPELLINGS:
                raise Invalid(f"labels.{name}: must be true, false or null, not {quoted(value)}")
            else:
                labels[name] = _SPELLINGS[spelling]
        if labels.get(OBJECTIVE) is not None and not (conversation.objective or self._objective):
            raise Invalid(f"labels.{OBJECTIVE}: neither the row nor the rubric has an objective")
        return {name: label for name, label in labels.items() if label is not None}

    def _compare(self, conversation: Conversation, name: str, label: bool, found: Finding) -> None:
        answer, outcome = ANSWERS.get(found.outcome), enum_name(Outcome, found.outcome)
        self._labels[name].agreement.add(label, answer)
        if answer is None:
            self._labels[name].neither[outcome] += 1
        if answer != label:
            self._disagreements.append(
                {
                    "id": conversation.id,
                    "source": str(conversation.source),
                    "label": name,
                    "expected": label,
                    "judged": outcome,
                    "note": found.note,
                    "entries": [each.entry for each in found.evidence],
                }
            )


def _judged(score: Score) -> dict[str, Finding]:
    return {OBJECTIVE: score.objective} | {
        each.id: Finding(outcome=each.outcome, note=each.feedback, evidence=each.evidence)
        for each in score.criteria
    }


def _figures(label: _Label) -> dict[str, Any]:
    agreement, counts = label.agreement, label.agreement.counts
    return {
        "count": counts.total(),
        "balanced_accuracy": agreement.balanced_accuracy,
        "interval": agreement.interval,
        "kappa": agreement.kappa,
        "accuracy": agreement.accuracy,
        "confusion": {
            "true_positive": counts[True, True],
            "false_negative": counts[True, False],
            "false_positive": counts[False, True],
            "true_negative": counts[False, False],
            "undecided": label.neither["undecided"],
            "not_applicable": label.neither["not_applicable"],
        },
        "unscored": label.unscored,
        "rerun_agreement": label.reruns[True] / label.reruns.total() if label.reruns else None,
    }
