import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge_service.scoring.arithmetic import grade
from sparring.contract.errors import Invalid, ModelFailed
from sparring.v1 import score_pb2 as pb

MET = pb.Finding(outcome=pb.OUTCOME_MET)
MISSED = pb.Finding(outcome=pb.OUTCOME_MISSED)
UNDECIDED = pb.Finding(outcome=pb.OUTCOME_UNDECIDED)
NOT_APPLICABLE = pb.Finding(outcome=pb.OUTCOME_NOT_APPLICABLE)
GOOD = pb.Finding(outcome=pb.OUTCOME_MET, level=pb.LEVEL_GOOD)
FAIR = pb.Finding(outcome=pb.OUTCOME_MISSED, level=pb.LEVEL_FAIR)


def criterion(weight, *findings, must_pass=False):
    return pb.CriterionScore(weight=weight, findings=findings, must_pass=must_pass)


def test_a_total_worked_by_hand():
    criteria = [
        criterion(3, MET, MET, MISSED),  # 2
        criterion(2, GOOD),  # 1.5
        criterion(3, MET, UNDECIDED),  # 1.5
        criterion(9, NOT_APPLICABLE),
    ]
    assert grade(criteria, None, 70).total == 62.5  # 5 of 8


@pytest.mark.parametrize(
    ("criteria", "objective", "verdict"),
    [
        ([criterion(1, MET)], MET, pb.VERDICT_PASS),
        ([criterion(1, MET)], None, pb.VERDICT_PASS),
        ([criterion(1, MET)], MISSED, pb.VERDICT_PARTIAL),
        ([criterion(1, MISSED)], MET, pb.VERDICT_PARTIAL),
        ([criterion(1, MISSED)], MISSED, pb.VERDICT_FAIL),
        ([criterion(1, MISSED)], None, pb.VERDICT_FAIL),
        ([criterion(99, MET), criterion(1, MET, MISSED, must_pass=True)], MET, pb.VERDICT_FAIL),
        ([criterion(99, MET), criterion(1, FAIR, must_pass=True)], MET, pb.VERDICT_FAIL),
        ([criterion(1, GOOD, must_pass=True)], MET, pb.VERDICT_PASS),
        ([criterion(1, NOT_APPLICABLE, must_pass=True)], MET, pb.VERDICT_PASS),
        ([], MISSED, pb.VERDICT_FAIL),
    ],
)
def test_the_verdict_rule(criteria, objective, verdict):
    assert grade(criteria, objective, 70).verdict == verdict


def test_a_total_exactly_at_the_threshold_passes():
    criteria = [*[criterion(0.1, MET)] * 7, criterion(0.3, MISSED)]
    assert grade(criteria, None, 70) == grade([criterion(7, MET), criterion(3, MISSED)], None, 70)
    assert grade(criteria, None, 70).verdict == pb.VERDICT_PASS


@pytest.mark.parametrize(
    ("criteria", "objective"),
    [([criterion(1, MET, UNDECIDED, must_pass=True)], MET), ([criterion(1, MET)], UNDECIDED)],
)
def test_undecided_on_a_must_pass_or_the_objective_is_an_error(criteria, objective):
    with pytest.raises(ModelFailed):
        grade(criteria, objective, 70)


def test_nothing_to_grade_is_an_error():
    with pytest.raises(Invalid):
        grade([criterion(1, NOT_APPLICABLE)], None, 0)


findings = st.lists(st.sampled_from([MET, MISSED, UNDECIDED]), min_size=1, max_size=5)
weights = st.floats(min_value=1e-300, max_value=1e300)
rubrics = st.lists(
    st.builds(lambda w, f: criterion(w, *f), weights, findings), min_size=1, max_size=12
)


@given(rubrics, st.randoms())
def test_the_total_is_in_range_whatever_the_order(criteria, random):
    total = grade(criteria, None, 70).total
    assert 0 <= total <= 100
    assert grade(random.sample(criteria, len(criteria)), None, 70).total == total


@given(rubrics)
def test_meeting_one_more_check_never_lowers_the_total(criteria):
    first, *rest = criteria
    better = criterion(first.weight, MET, *first.findings[1:])
    assert grade([better, *rest], None, 70).total >= grade(criteria, None, 70).total
