"""Reading a report that was saved as JSON, for what the service needs of it."""

import json
from pathlib import Path

from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.text_files import read_text
from sparring.reports.summary import trials_of
from sparring.v1.score_pb2 import Score
from sparring.v1.simulation_report_pb2 import SimulationReport

_MAX_BYTES = 256 * 2**20


def as_baseline(path: Path) -> SimulationReport:
    report = _read(path)
    for result in report.results:
        result.full_score.CopyFrom(Score(fingerprint=result.full_score.fingerprint))
        result.ClearField("transcript")
        result.ClearField("other_trials")
    return report


def to_rejudge(path: Path) -> SimulationReport:
    report = _read(path)
    for result in report.results:
        for trial in trials_of(result):
            trial.ClearField("full_score")
    return report


def _read(path: Path) -> SimulationReport:
    text = read_text(path, _MAX_BYTES)
    try:
        report = from_dict(json.loads(text), SimulationReport)
    except (ValueError, RecursionError, Invalid) as error:
        raise Invalid(f"{path}: is not a JSON report of `sparring simulate`: {error}") from None
    if not report.results:
        raise Invalid(f"{path}: has no results")
    return report
