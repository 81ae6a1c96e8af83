import pytest

from sparring.contract.errors import Invalid
from sparring.contract.validation import validate
from sparring.v1.judge_service_pb2 import ScoreRequest


def bad_fields(entries):
    with pytest.raises(Invalid) as refusal:
        validate(ScoreRequest(objective="Help.", transcript=[{"content": "Hi."}] * entries))
    return [violation.field for violation in refusal.value.violations]


def test_a_small_message_has_each_mistake_named():
    assert bad_fields(2) == ["transcript[0].role", "transcript[1].role"]


def test_a_flood_of_mistakes_is_refused_at_the_first():
    assert bad_fields(100_000) == ["transcript"]
