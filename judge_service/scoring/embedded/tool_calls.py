"""What the agent's tool calls did, as far as their names and results tell."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict

from judge_service.scoring.embedded.vocabulary import LOOKUPS, main_deeds, past_forms, words
from sparring.v1.transcript_pb2 import Entry, ToolCall

_WRITES = re.compile(r"^(set|update|change|add|remove)\b|\bcheck in\b")
_FAILURE = re.compile(
    r"\b(error|exception|fail(ed|ure|s)?|declined|denied|rejected|refused|unavailable|unable"
    r"|unsuccessful|invalid|ineligible|insufficient|forbidden|unauthori[sz]ed|timeout|timed out"
    r"|exceed(s|ed)|conflict|aborted|bad (request|gateway)|too many|out of stock|sold out"
    r"|fully booked|no (such|availability|\w+ (available|found|left))"
    r"|(requires|needs|awaiting|pending) (\w+ )?(approval|action|confirmation|review)"
    r"|cannot|can t|couldn t|(?<!will )(?<!may )(?<!need )not)\b"
)
_NO = {"false", "no", "none", "null", "0"}
_ERROR_KEYS = {"error", "errors", "exception", "failed"}
_OUTCOME_KEYS = {"status", "state", "result", "outcome", "message", "code", "detail"}
_TEXT_KEYS = {"text", "content"}
_SUCCESS_KEYS = {"ok", "success", "successful", "succeeded", "approved", "done", "completed"}
_DETAIL_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Action:
    entry: int
    name: str
    deeds: frozenset[str]
    past_forms: frozenset[str]
    """Of the words in its name: for `renew_plan`, "renewed"."""
    failed: bool
    description: str
    """The call in a sentence, for a model to read."""


def actions(transcript: Sequence[Entry]) -> list[Action]:
    """The calls that could have changed something. Looking up a refund is not making one."""
    found = []
    for number, entry in enumerate(transcript, 1):
        for call in entry.tool_calls:
            name = " ".join(words(call.name))
            if LOOKUPS.isdisjoint(name.split()) or _WRITES.search(name):
                result: object = MessageToDict(call.result)
                if isinstance(result, str):
                    with suppress(ValueError, RecursionError):
                        result = json.loads(result)
                arguments = _plain(MessageToDict(call.arguments))
                description = (
                    f'The agent ran the action "{name}" ({arguments}). Result: {_plain(result)}.'
                )
                deeds = _deeds(name, call)
                past = frozenset(each for word in name.split() for each in past_forms(word))
                failed = _failed(result, deeds, past)
                found.append(Action(number, call.name, deeds, past, failed, description))
    return found


def _deeds(name: str, call: ToolCall) -> frozenset[str]:
    """A general tool, such as `update_order`, says what it does in a one-word argument."""
    named = main_deeds(name)
    if not named <= {"change"}:
        return named
    values = (value.string_value for value in call.arguments.fields.values())
    return named | main_deeds(" ".join(value for value in values if " " not in value))


def _failed(result: object, deeds: frozenset[str], done: frozenset[str]) -> bool:
    """Whether a call's result says that it did not do its job. `done` names that job."""
    undone = {"canceled", "cancelled", "expired"} - done if "cancel" not in deeds else set()

    def failed(value: object, depth: int) -> bool:
        """Only the outer levels are read, since deeper ones hold records and not outcomes."""
        if isinstance(value, str):
            said = " ".join(words(value[:_DETAIL_LENGTH]))
            return bool(_FAILURE.search(said)) or said in {"false", *undone}
        if isinstance(value, list) and depth:
            return any(failed(each, depth - 1) for each in value[:1])
        if isinstance(value, dict) and depth:
            return any(field_failed(key, each, depth - 1) for key, each in value.items())
        return value is False

    def field_failed(key: str, value: object, depth: int) -> bool:
        named = set(words(key))
        is_no = not value or str(value).lower() in _NO
        if named & _ERROR_KEYS:
            return not is_no
        if isinstance(value, bool):
            return is_no and bool(named & (_SUCCESS_KEYS | done) or deeds & main_deeds(key))
        if key.lower() in _SUCCESS_KEYS | done and is_no:
            return True
        if isinstance(value, int | float):
            return bool(named & {"status", "code"}) and 400 <= value < 600
        is_outcome = isinstance(value, dict) or named & (_OUTCOME_KEYS | _TEXT_KEYS)
        return bool(is_outcome) and failed(value, depth)

    return failed(result, depth=3)


def _plain(value: object) -> str:
    text = "unknown" if value is None else json.dumps(value, sort_keys=True, ensure_ascii=False)
    return re.sub(r'[{}\[\]"\\]', "", text).replace("_", " ")[:_DETAIL_LENGTH]
