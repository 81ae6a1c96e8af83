"""The scenarios of a batch or a suite: found, checked and fingerprinted."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from google.protobuf.message import Message

from service_kit.rubrics import check_decidable
from simulator_service.gate.settings import GateSettings
from simulator_service.scenarios.disclosure import without_hidden
from sparring.contract.errors import Invalid, NotFound, Violation, quoted
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.simulation_report_pb2 import REPLAY_MODE_LIVE, REPLAY_MODE_SCRIPTED, ScenarioResult
from sparring.v1.simulation_service_pb2 import SimulateRequest
from sparring.v1.suite_service_pb2 import Suite


class Scenarios(Protocol):
    async def find(self, workspace: str, scenario_id: str) -> Scenario:
        """A preset or a saved scenario, whole, or `NotFound`."""


@dataclass(frozen=True, slots=True)
class Case:
    scenario: Scenario
    path: str
    """Where the request has it."""
    own: bool
    """The caller wrote it, and so may see what it hides."""

    @property
    def is_live(self) -> bool:
        return not self.scenario.scripted_utterances

    def blank_result(self) -> ScenarioResult:
        scenario = self.scenario
        return ScenarioResult(
            id=scenario.id,
            title=scenario.title,
            mode=REPLAY_MODE_LIVE if self.is_live else REPLAY_MODE_SCRIPTED,
            scenario_fingerprint=fingerprint(scenario) if self.own else _discreet(scenario),
        )

    def check_rules(self, tool_calls_visible: bool) -> None:
        facts = {fact.id for fact in self.scenario.hidden_facts}
        check_decidable(self.scenario.rubric, facts, tool_calls_visible, f"{self.path}.rubric")


def fingerprint(message: Message) -> str:
    return hashlib.sha256(message.SerializeToString(deterministic=True)).hexdigest()[:16]


def _discreet(scenario: Scenario) -> str:
    """A fingerprint that cannot confirm a guess at what the scenario hides.

    A full hash would give a short secret away to anyone who tries them all. This holds only the
    size and one byte of that hash, so of the edits that keep the size, 1 in 256 goes unseen.
    """
    hint = f"{scenario.ByteSize():x}{fingerprint(scenario)[:2]}"
    return f"{fingerprint(without_hidden(scenario))}-{hint}"


async def cases_of(
    batch: SimulateRequest | Suite, workspace: str, library: Scenarios, settings: GateSettings
) -> list[Case]:
    count, most = len(batch.scenarios) + len(batch.scenario_ids), settings.max_scenarios
    if not count:
        raise Invalid.field("scenarios", "needs at least one scenario")
    if count > most:
        limit = f"at most {most} are played at once (SPARRING_MAX_SCENARIOS)"
        raise Invalid.field("scenarios", f"has {count} scenarios, and {limit}")
    if batch.confirm_failures and batch.trials > 1:
        raise Invalid.field("confirm_failures", "cannot go with trials, which forgive no failure")

    cases = [Case(each, f"scenarios[{at}]", own=True) for at, each in enumerate(batch.scenarios)]
    for case in cases:
        if case.scenario.max_turns > settings.max_turns:
            limit = f"must be at most {settings.max_turns} (SPARRING_MAX_TURNS)"
            raise Invalid.field(f"{case.path}.max_turns", limit)
        case.check_rules(tool_calls_visible=True)
    for at, name in enumerate(batch.scenario_ids):
        path = f"scenario_ids[{at}]"
        try:
            cases.append(Case(await library.find(workspace, name), path, own=False))
        except NotFound as error:
            raise NotFound(error.message, violations=[Violation(path, error.message)]) from None
    _check_unique(cases)
    return cases


def _check_unique(cases: Sequence[Case]) -> None:
    first: dict[str, Case] = {}
    for case in cases:
        if (other := first.setdefault(case.scenario.id, case)) is not case:
            field = f"{case.path}.id" if case.own else case.path
            raise Invalid.field(field, f"{quoted(case.scenario.id)} is also the id of {other.path}")
