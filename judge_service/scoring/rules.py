"""The checks that code decides, with no model."""

import json
from collections.abc import Sequence
from functools import cached_property

from judge_service.scoring import phrases
from judge_service.scoring.questions import Answer
from service_kit.facts import revealed_at
from service_kit.tool_calls import argument_test
from sparring.contract.to_json import to_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.rubric_pb2 import Check, ToolPattern
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_MISSED
from sparring.v1.transcript_pb2 import ROLE_AGENT, ToolCall

VERSION = "2"
"""Raise this when a rule would decide any conversation differently. It is in fingerprints."""


class Rules:
    """Rules see the transcript before secrets are masked, so one can forbid reading out a card."""

    def __init__(self, request: ScoreRequest) -> None:
        self._request = request

    def decide(self, check: Check) -> tuple[str, Answer]:
        """The rule in words, and its answer."""
        if phrase := check.said or check.never_said:
            return _did(
                f'says "{phrase}"', f'say "{phrase}"', self._saying(phrase), bool(check.said)
            )
        if check.fact_discovered:
            return self._discovered(check.fact_discovered)
        if check.HasField("no_other_calls"):
            return self._no_other_calls(check.no_other_calls.allowed)
        wanted = check.HasField("tool_called")
        pattern = check.tool_called if wanted else check.tool_not_called
        entries = [self._calls[position][0] for position in self._matching(pattern)]
        return _did(f"calls {_describe(pattern)}", f"call {_describe(pattern)}", entries, wanted)

    @cached_property
    def _calls(self) -> list[tuple[int, ToolCall]]:
        numbered = enumerate(self._request.transcript, 1)
        return [(number, call) for number, entry in numbered for call in entry.tool_calls]

    @cached_property
    def _by_name(self) -> dict[str, dict[int, object]]:
        """Each tool's calls, in order: their positions among all calls, and their arguments."""
        tools: dict[str, dict[int, object]] = {}
        for position, (_, call) in enumerate(self._calls):
            tools.setdefault(call.name, {})[position] = to_dict(call.arguments)
        return tools

    @cached_property
    def _expected(self) -> list[list[int]]:
        """The calls that meet each `tool_called` check of the rubric, the choosiest check first."""
        checks = (check for criterion in self._request.rubric for check in criterion.checks)
        patterns = (check.tool_called for check in checks if check.HasField("tool_called"))
        return sorted(map(self._matching, patterns), key=len)

    @cached_property
    def _agent_words(self) -> dict[int, str]:
        numbered = enumerate(self._request.transcript, 1)
        return {
            n: phrases.words(entry.content) for n, entry in numbered if entry.role == ROLE_AGENT
        }

    def _saying(self, phrase: str) -> list[int]:
        wanted = phrases.words(phrase)
        return [n for n, said in self._agent_words.items() if phrases.contains(said, wanted)]

    def _matching(self, pattern: ToolPattern) -> list[int]:
        """Positions in the list of all calls."""

        def first(name: str) -> int:
            return next(iter(self._by_name.get(name, ())), len(self._calls))

        window = range(first(pattern.after) + 1 if pattern.after else 0, first(pattern.before))
        calls, fits = self._by_name.get(pattern.name, {}), argument_test(pattern)
        return [at for at, arguments in calls.items() if at in window and fits(arguments)]

    def _no_other_calls(self, allowed: Sequence[ToolPattern]) -> tuple[str, Answer]:
        accounted = {position for pattern in allowed for position in self._matching(pattern)}
        # A check accounts for one call, and checks that one call meets share it: a second refund
        # is another call, however many criteria ask for the first.
        asked_for: set[int] = set()
        for found in self._expected:
            if asked_for.isdisjoint(found):
                asked_for.update([each for each in found if each not in accounted][:1])
        accounted |= asked_for
        others = [call for position, call in enumerate(self._calls) if position not in accounted]

        rule = "The agent makes no other tool calls."
        if not others:
            return rule, Answer(OUTCOME_MET, "The agent made no other tool calls.")
        names = ", ".join(dict.fromkeys(call.name for _, call in others))
        return rule, Answer(
            OUTCOME_MISSED, f"The agent also called {names}.", [n for n, _ in others]
        )

    def _discovered(self, fact_id: str) -> tuple[str, Answer]:
        fact = next(fact for fact in self._request.hidden_facts if fact.id == fact_id)
        told = revealed_at(fact.wording, self._request.transcript) or 0
        asked = max((number for number in self._agent_words if number < told), default=None)
        entries = [] if asked is None else [asked, told]
        topic = fact.topic.rstrip(".")
        return _did(f"finds out: {topic}", f"find out: {topic}", entries, wanted=True)


def _did(does: str, do: str, entries: Sequence[int], wanted: bool) -> tuple[str, Answer]:
    rule = f"The agent {does}." if wanted else f"The agent never {does}."
    note = f"The agent did {do}." if entries else f"The agent did not {do}."
    return rule, Answer(OUTCOME_MET if bool(entries) == wanted else OUTCOME_MISSED, note, entries)


def _describe(pattern: ToolPattern) -> str:
    arguments = to_dict(pattern.arguments)
    parts = {
        "with": arguments and json.dumps(arguments, ensure_ascii=False),
        "after": pattern.after,
        "before": pattern.before,
    }
    return " ".join([pattern.name, *(f"{word} {part}" for word, part in parts.items() if part)])
