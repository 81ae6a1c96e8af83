from pathlib import Path

import pytest

from sparring.contract.errors import Unavailable
from sparring.qa.calibration import Calibration
from sparring.qa.corrections import calibration_row
from sparring.qa.job import Scored, Unscored
from sparring.readers import Conversation, Source
from sparring.v1.call_pb2 import Call, Scoring
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import OUTCOME_MET as MET
from sparring.v1.score_pb2 import OUTCOME_MISSED as MISSED
from sparring.v1.score_pb2 import CriterionScore, Finding, Score


def labelled(label):
    calibration = Calibration([Criterion(id="care")], "")
    conversation = Conversation("a", Source(Path("a")), [], labels={"Care": label})
    return calibration, list(calibration.rows([conversation]))


def score(*findings):
    outcome = MET if all(each.outcome == MET for each in findings) else MISSED
    return Score(criteria=[CriterionScore(id="care", outcome=outcome, findings=findings)])


@pytest.mark.parametrize(
    ("written", "read"),
    [("Y", [True]), ("Pass", [True]), ("N", [False]), ("missed", [False]), ("N/A", [])],
)
def test_labels_may_be_written_as_on_a_scorecard(written, read):
    calibration, rows = labelled(written)
    assert ([row.labels["care"] for row in rows], calibration.errors) == (read, [])


def test_a_rerun_that_failed_is_an_error_and_not_a_change_of_mind():
    calibration, (row,) = labelled(True)
    met = Scored(row.conversation, score(Finding(outcome=MET)))
    calibration.add(row, met, met, Unscored.of(row.conversation, Unavailable("Down.")))
    report = calibration.report()
    assert (report["labels"]["care"]["rerun_agreement"], len(report["errors"])) == (1, 1)


@pytest.mark.parametrize(
    ("judged", "decided", "label"),
    [
        ((MISSED, MISSED), (None, MET), None),
        ((MET, MISSED), (None, MET), None),
        ((MET, MET), (None, MISSED), False),
        ((MET, MISSED), (MET, MET), True),
    ],
)
def test_an_exported_label_owes_nothing_to_the_judges_own_findings(judged, decided, label):
    before = [Finding(outcome=outcome) for outcome in judged]
    after = [
        Finding(outcome=outcome, note="Overridden.") if outcome else finding
        for finding, outcome in zip(before, decided, strict=True)
    ]
    call = Call(scorings=[Scoring(original=score(*before))], score=score(*after))
    assert calibration_row(call)["labels"] == {"care": label}
