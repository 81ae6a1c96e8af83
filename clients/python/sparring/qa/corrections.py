"""Reviewers' overrides as rows for `sparring calibrate`."""

from typing import Any

from sparring.contract.to_json import to_dict
from sparring.qa.calibration import ANSWERS, OBJECTIVE
from sparring.v1.call_pb2 import Call
from sparring.v1.score_pb2 import OUTCOME_MISSED, CriterionScore


def calibration_row(call: Call) -> dict[str, Any]:
    """Only what a person decided is a label. The rest would measure the judge against itself."""
    scoring = call.scorings[-1]
    judged, decided = scoring.original, call.score
    labels = {
        after.id: _label(before, after)
        for before, after in zip(judged.criteria, decided.criteria, strict=True)
        if before.findings != after.findings
    }
    if judged.objective != decided.objective:
        labels[OBJECTIVE] = decided.objective_met
    known = {
        "objective": judged.objective.check,
        "hidden_context": scoring.hidden_context,
        "tool_calls_visible": call.tool_calls_visible,
    }
    return {
        "id": call.id,
        "transcript": [to_dict(entry) for entry in call.transcript],
        **{name: value for name, value in known.items() if value},
        "labels": labels,
    }


def _label(judged: CriterionScore, decided: CriterionScore) -> bool | None:
    """One missed check settles a criterion. To call it met, a person must have decided them all."""
    pairs = zip(judged.findings, decided.findings, strict=True)
    outcomes = [after.outcome for before, after in pairs if before != after]
    if OUTCOME_MISSED in outcomes:
        return False
    return ANSWERS.get(decided.outcome) if len(outcomes) == len(decided.findings) else None
