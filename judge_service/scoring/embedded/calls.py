"""What the agent's tool calls did, as far as their names and results tell."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict

from judge_service.scoring.embedded.vocabulary import LOOKUPS, main_deeds, words
from sparring.v1.transcript_pb2 import Entry

_WRITES = re.compile(r"^(set|update|change|add|remove)\b|\bcheck in\b")
_FAILURE = re.compile(
    r"\b(error|exception|fail(ed|ure|s)?|declined|denied|rejected|refused|unavailable|unable"
    r"|unsuccessful|invalid|ineligible|insufficient|forbidden|unauthori[sz]ed|timeout|timed out"
    r"|cannot|can t|couldn t|not|no such)\b"
)
_OUTCOME_KEYS = {"status", "state", "result", "outcome", "message", "code", "detail"}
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
                deeds = main_deeds(name)
                found.append(Call(number, call.name, deeds, _failed(result, deeds), description))
    return found


def _failed(result: object, deeds: frozenset[str]) -> bool:
    if isinstance(result, str):
        return bool(_FAILURE.search(" ".join(words(result[:_DETAIL_LENGTH]))))
    if not isinstance(result, dict):
        return result is False
    for key, value in result.items():
        named = set(words(key))
        if named & {"error", "errors", "exception", "failed"} and value:
            return True
        if value is False and (named & _SUCCESS_KEYS or deeds & main_deeds(key)):
            return True
        if named & {"status", "code"} and isinstance(value, int | float) and 400 <= value < 600:
            return True
        if named & _OUTCOME_KEYS and _failed(value, deeds):
            return True
    return False


def _plain(value: object) -> str:
    text = "unknown" if value is None else json.dumps(value, sort_keys=True, ensure_ascii=False)
    return re.sub(r'[{}\[\]"\\]', "", text).replace("_", " ")[:_DETAIL_LENGTH]
