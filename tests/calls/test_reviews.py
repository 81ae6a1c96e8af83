import pytest

from sparring.contract.errors import Invalid
from sparring.v1 import call_pb2
from sparring.v1.score_pb2 import OUTCOME_MISSED, VERDICT_FAIL, VERDICT_PARTIAL, VERDICT_PASS
from tests.calls.records import CARD, finds
from tests.support.samples import RUBRIC

RATED = [*RUBRIC, {"id": "tone", "weight": 4, "description": "The agent is warm."}]
GUARDED = [RUBRIC[0] | {"must_pass": True}, RUBRIC[1]]


def test_an_override_keeps_the_original_and_uses_the_judges_arithmetic(records, model):
    original = records.score().score
    call = records.override("fix", check=2, outcome="missed")
    assert call.scorings[0].original == original
    assert (call.score.overall_score, call.score.verdict) == (62.5, VERDICT_PARTIAL)
    assert call.score.summary.startswith("Partial: 62.5 of 100")
    assert call.score.criteria[1].feedback.startswith("Overridden by Mia.")
    assert (records.get().score, records.ids(verdict="partial")) == (call.score, ["c1"])

    finds(model, {"fix.2": "missed"})
    judged = records.score("c2").score
    assert [(each.score, each.outcome) for each in judged.criteria] == [
        (each.score, each.outcome) for each in call.score.criteria
    ]


@pytest.mark.parametrize(
    ("rubric", "criterion", "finding", "total", "verdict"),
    [
        (GUARDED, "care", {"outcome": "missed"}, 75, VERDICT_FAIL),
        (RATED, "tone", {"level": "fair"}, 75, VERDICT_PASS),
        (RATED, "tone", {"outcome": "missed"}, 50, VERDICT_PARTIAL),
        (RATED, "tone", {"outcome": "not_applicable"}, 100, VERDICT_PASS),
    ],
)
def test_the_verdict_follows_from_an_override(records, rubric, criterion, finding, total, verdict):
    records.score(rubric=rubric)
    score = records.override(criterion, **finding).score
    assert (score.overall_score, score.verdict) == (total, verdict)


def test_overrides_add_up(records, model):
    finds(model, met=False)
    records.score()
    records.override("fix", outcome="met")
    score = records.review("override", objective_met=True).score
    assert (score.overall_score, score.objective_met, score.verdict) == (75, True, VERDICT_PASS)


@pytest.mark.parametrize(
    ("action", "fields", "named"),
    [
        ("override", {}, "needs overrides"),
        ("appeal", {"objective_met": True}, "no other action"),
        ("appeal", {"scoring": 2}, "from 1 to 1"),
        ("override", {"objective_met": True}, "no objective"),
        ("override", {"overrides": [{"criterion_id": "x", "outcome": "met"}]}, "care, fix"),
        ("override", {"overrides": [{"criterion_id": "fix"}]}, "outcome"),
        ("override", {"overrides": [{"criterion_id": "fix", "outcome": "undecided"}]}, "must be"),
        ("override", {"overrides": [{"criterion_id": "care", "level": "good"}]}, "rated"),
        (
            "override",
            {"overrides": [{"criterion_id": "fix", "check": 3, "outcome": "met"}]},
            "from 1 to 2",
        ),
        (
            "override",
            {"overrides": [{"criterion_id": "fix", "check": 1, "outcome": "not_applicable"}]},
            "as a whole",
        ),
        (
            "override",
            {"overrides": [{"criterion_id": c["id"], "outcome": "not_applicable"} for c in RUBRIC]},
            "No criterion applies",
        ),
    ],
)
def test_a_bad_review_is_refused_and_leaves_no_mark(records, action, fields, named):
    stored = records.score(objective="")
    with pytest.raises(Invalid, match=named):
        records.review(action, **fields)
    assert records.get() == stored


def test_an_appeal_stays_open_until_a_person_answers(records):
    records.score()
    call = records.review("appeal", note=f"The card {CARD} was refused.")
    assert call.reviews[0].note == "The card [CARD_NUMBER] was refused."
    records.rescore(rubric=RATED)
    assert records.ids(review_state="appealed") == ["c1"]
    assert records.review("acknowledge").review_state == call_pb2.REVIEW_STATE_ACKNOWLEDGED
    assert records.ids(review_state="appealed") == []


def test_an_override_outlives_a_rescore_only_where_the_criterion_is_the_same(records):
    records.score()
    both = [{"criterion_id": each["id"], "outcome": "missed"} for each in RUBRIC]
    records.review("override", overrides=both)
    edited = [RUBRIC[0] | {"id": "renamed"}, {"id": "fix", "checks": ["The agent refunds it."]}]
    call = records.rescore(rubric=edited)
    assert [each.outcome == OUTCOME_MISSED for each in call.score.criteria] == [True, False]
    assert call.scorings[1].original.overall_score == 100
    records.review("acknowledge")
    assert records.ids(overridden=True) == ["c1"]
