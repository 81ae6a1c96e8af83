"""Rubric files as QA leads write them."""

import pytest

from sparring.contract.errors import Invalid
from sparring.qa.job import load_grading


@pytest.fixture
def rubric(tmp_path):
    def load(text):
        (path := tmp_path / "rubric.yaml").write_text(text, encoding="utf-8")
        return load_grading(path)

    return load


def weighted(*weights):
    return "rubric:\n" + "".join(
        f"- description: Skill {number}\n  Weight: {weight}\n"
        for number, weight in enumerate(weights)
    )


def test_weights_may_be_percentages(rubric):
    assert rubric(weighted("30%", "57.5 %", "12.5%")) == rubric(weighted(30, 57.5, 12.5))


@pytest.mark.parametrize(
    ("other", "why"),
    [("0.7", "a percentage"), ("", "a percentage"), ("0%", "greater than 0"), ("1,5%", "a number")],
)
def test_a_weight_in_doubt_is_refused_at_its_line(rubric, other, why):
    with pytest.raises(Invalid, match=rf":5: rubric\[1\].weight: must be {why}"):
        rubric(weighted("30%", other))


def test_a_heading_changes_nothing(rubric):
    heading = "Name: Support scorecard\nversion: 3\ndescription: For the spring.\n"
    assert rubric(heading + weighted(1)) == rubric(weighted(1))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("```yaml\nrubric: [a]\n```", ":1: .*remove the ``` lines"),
        ("objective:\xa0Help.\nrubric: [a]", "no-break space"),
        ("rubric:\n- id: a\n  checks:\n  - never_said:\xa0guarantee", ":4: a no-break space"),
    ],
)
def test_what_pasting_leaves_behind_is_named(rubric, text, why):
    with pytest.raises(Invalid, match=why):
        rubric(text)


def test_a_rubric_of_countless_criteria_is_refused_for_their_number(rubric):
    with pytest.raises(Invalid, match="no more than 12"):
        rubric("".join(f"- Says {number}.\n" for number in range(20_000)))
