"""What the agent's tool calls did, as far as their names and results tell."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict

from judge_service.scoring.embedded.vocabulary import LOOKUPS, main_deeds, words
from sparring.v1.transcript_pb2 import Entry, ToolCall

_WRITES = re.compile(r"^(set|update|change|add|remove)\b|\bcheck in\b")
_FAILURE = re.compile(
    r"\b(error|exception|fail(ed|ure|s)?|declined|denied|rejected|refused|unavailable|unable"
    r"|unsuccessful|invalid|ineligible|insufficient|forbidden|unauthori[sz]ed|timeout|timed out"
    r"|cannot|can t|couldn t|no such|(?<!will )(?<!may )(?<!need )not)\b"
)
_OUTCOME_KEYS = {
    "status",
    "state",
    "result",
    "outcome",
    "message",
    "code",
    "detail",
    "text",
    "content",
}
_SUCCESS_KEYS = {"ok", "success", "successful", "succeeded", "approved", "done", "completed"}
_DETAIL_LENGTH = 160


@dataclass(frozen=True, slots=True)
class Call:
    entry: int
    name: str
    deeds: frozenset[str]
    failed: bool
    description: str
    """The call in a sentence, for a model to read."""


def actions(transcript: Sequence[Entry]) -> list[Call]:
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
                found.append(Call(number, call.name, deeds, _failed(result, deeds), description))
    return found


def _deeds(name: str, call: ToolCall) -> frozenset[str]:
    """A general tool, such as `update_order`, says what it does in a one-word argument."""
    named = main_deeds(name)
    if not named <= {"change"}:
        return named
    values = (value.string_value for value in call.arguments.fields.values())
    return named | main_deeds(" ".join(value for value in values if " " not in value))


def _failed(result: object, deeds: frozenset[str], depth: int = 3) -> bool:
    """Only the outer levels are read, since deeper ones hold records and not outcomes."""
    if isinstance(result, str):
        return bool(_FAILURE.search(" ".join(words(result[:_DETAIL_LENGTH]))))
    if isinstance(result, list) and depth:
        return any(_failed(each, deeds, depth - 1) for each in result[:1])
    if isinstance(result, dict) and depth:
        return any(_field_failed(key, value, deeds, depth - 1) for key, value in result.items())
    return result is False


def _field_failed(key: str, value: object, deeds: frozenset[str], depth: int) -> bool:
    named = set(words(key))
    if named & {"error", "errors", "exception", "failed"}:
        return bool(value)
    if isinstance(value, bool):
        return not value and bool(named & _SUCCESS_KEYS or deeds & main_deeds(key))
    if isinstance(value, int | float):
        return bool(named & {"status", "code"}) and 400 <= value < 600
    return bool(isinstance(value, dict) or named & _OUTCOME_KEYS) and _failed(value, deeds, depth)


def _plain(value: object) -> str:
    text = "unknown" if value is None else json.dumps(value, sort_keys=True, ensure_ascii=False)
    return re.sub(r'[{}\[\]"\\]', "", text).replace("_", " ")[:_DETAIL_LENGTH]
