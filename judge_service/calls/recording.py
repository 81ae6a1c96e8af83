"""From a request to score a call to its record: what is kept, and what counts as a repeat. Pure."""

import hashlib
import re
from copy import deepcopy

from judge_service.scoring import fingerprints
from judge_service.scoring.questions import Examiner
from judge_service.scoring.rules import Rules
from service_kit.masking import mask, mask_transcript
from service_kit.rubrics import check_decidable
from sparring.contract.errors import Conflict, Invalid, quoted
from sparring.contract.to_json import to_json
from sparring.v1.call_pb2 import Call
from sparring.v1.call_service_pb2 import ScoreCallRequest
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.rubric_pb2 import Check
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER

_PLACEHOLDER = re.compile(r"\[[A-Z_]+\]")
_AGENT, _CUSTOMER, _ARGUMENTS = "the agent's words", "the customer's words", "tool arguments"


def new_call(request: ScoreCallRequest) -> Call:
    """All that may be stored of a request."""
    transcript = request.score_request.transcript
    masked = mask_transcript(transcript)
    return Call(
        id=request.call_id,
        agent=request.agent,
        labels={name: mask(value) for name, value in request.labels.items()},
        started_at=request.started_at if request.HasField("started_at") else None,
        transcript=masked,
        masked=masked != list(transcript),
        tool_calls_visible=request.score_request.tool_calls_visible,
    )


def check_same(stored: Call, sent: Call) -> None:
    """A repeat may leave out the agent, labels and time, but may change nothing."""
    same = {
        "transcript": sent.transcript == stored.transcript,
        "agent": sent.agent in ("", stored.agent),
        "labels": all(stored.labels.get(name) == value for name, value in sent.labels.items()),
        "start time": not sent.HasField("started_at") or sent.started_at == stored.started_at,
    }
    if changed := [part for part, is_same in same.items() if not is_same]:
        raise Conflict(
            f"The call {quoted(stored.id, 200)} is already stored, and differs in: "
            f"{', '.join(changed)}. Use another id, or delete that call first."
        )


def request_digest(request: ScoreRequest, examiner: Examiner) -> str:
    """Covers all that shapes the score of a call whose masked transcript is known.

    Masked text matters only to rules, so their answers stand in for it. A hash of the text itself
    would give a PIN away in ten thousand guesses.
    """
    asked = deepcopy(request)
    asked.ClearField("transcript")
    asked.ClearField("judge_model")
    asked.objective, asked.hidden_context = mask(asked.objective), mask(asked.hidden_context)
    facts = {fact.id for fact in request.hidden_facts}
    check_decidable(request.rubric, facts, tool_calls_visible=True, path="rubric")
    rules = Rules(request)
    checks = [check for criterion in request.rubric for check in criterion.checks]
    answers = [rules.decide(check)[1].outcome for check in checks if not check.text]
    grader = fingerprints.grader_fingerprint(examiner, request)
    parts = (f"{grader}{answers}".encode(), asked.SerializeToString(deterministic=True))
    return hashlib.sha256(b"".join(parts)).hexdigest()[:32]


def scored_as(call: Call, digest: str) -> int | None:
    """The number of the call's latest scoring on these terms."""
    numbers = {each.request_digest: number for number, each in enumerate(call.scorings, 1)}
    return numbers.get(digest)


def rescore_request(call: Call, given: ScoreRequest) -> ScoreRequest:
    if given.transcript:
        raise Invalid.field("score_request.transcript", "must be empty: the stored one is used")
    latest = call.scorings[-1]
    request = ScoreRequest(
        transcript=call.transcript,
        tool_calls_visible=call.tool_calls_visible,
        objective=latest.original.objective.check,
        hidden_context=latest.hidden_context,
    )
    request.MergeFrom(given)
    masked = _masked_parts(call)
    for position, criterion in enumerate(request.rubric):
        for index, check in enumerate(criterion.checks):
            if (part := _part_read_by(check)) in masked:
                raise Invalid.field(
                    f"score_request.rubric[{position}].checks[{index}]",
                    f"is a rule on {part}, some of which were masked when this call was stored; "
                    "score the call again from its own transcript",
                )
    return request


def _masked_parts(call: Call) -> set[str]:
    spoken = {ROLE_AGENT: _AGENT, ROLE_CUSTOMER: _CUSTOMER}
    texts = [(spoken[entry.role], entry.content) for entry in call.transcript]
    calls = (each for entry in call.transcript for each in entry.tool_calls)
    texts += [(_ARGUMENTS, to_json(each.arguments)) for each in calls]
    return {part for part, text in texts if call.masked and _PLACEHOLDER.search(text)}


def _part_read_by(check: Check) -> str | None:
    if check.said or check.never_said:
        return _AGENT
    if check.fact_discovered:
        return _CUSTOMER
    patterns = (check.tool_called, check.tool_not_called, *check.no_other_calls.allowed)
    return _ARGUMENTS if any(pattern.arguments.fields for pattern in patterns) else None
