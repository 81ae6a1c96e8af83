"""Fingerprints say which scores may be compared: those graded by the same words and model."""

import hashlib
import json
from collections.abc import MutableSequence

from google.protobuf.message import Message
from google.protobuf.struct_pb2 import Struct

from judge_service.scoring import rules
from judge_service.scoring.questions import Examiner
from sparring.contract.to_json import to_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import Score


def judge_version(examiner: Examiner) -> str:
    return _digest(examiner.model, examiner.version, rules.VERSION)


def grader_fingerprint(examiner: Examiner, request: ScoreRequest) -> str:
    """What shapes every criterion alike."""
    return _digest(judge_version(examiner), request.policy)


def criterion_fingerprint(grader: str, criterion: Criterion, request: ScoreRequest) -> str:
    """Its name, weight and must-pass are left out: they do not change its own score."""
    checks = list(criterion.checks)
    if any(check.HasField("no_other_calls") for check in checks):
        # This rule alone reads the rest of the rubric, for the calls that it expects.
        everywhere = (check for each in request.rubric for check in each.checks)
        checks += [check for check in everywhere if check.HasField("tool_called")]
    wording = [check.text or _set_fields(check) for check in checks]
    return _digest(grader, criterion.description, criterion.applies_when, wording)


def score_fingerprint(grader: str, score: Score, request: ScoreRequest) -> str:
    criteria = sorted((each.fingerprint, each.weight, each.must_pass) for each in score.criteria)
    # A fact's wording is left out, since it reaches the judge only in some conversations.
    hidden = [request.hidden_context, *(fact.topic for fact in request.hidden_facts)]
    return _digest(
        grader, criteria, score.threshold, request.objective, [*request.objections], hidden
    )


def _set_fields(message: Message) -> object:
    """Only what is set, so that a field added to the contract changes no fingerprint."""

    def plain(value: object) -> object:
        if isinstance(value, Message):
            return to_dict(value) if isinstance(value, Struct) else _set_fields(value)
        return [plain(item) for item in value] if isinstance(value, MutableSequence) else value

    return {field.name: plain(value) for field, value in message.ListFields()}


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
