"""How much of a scenario's hidden side leaves the simulator: for a list, and for the judge."""

from collections.abc import Sequence

from service_kit.facts import revealed_at
from sparring.v1.judge_service_pb2 import KnownFact, ScoreRequest
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry


def without_hidden(scenario: Scenario) -> Scenario:
    shown = Scenario()
    shown.CopyFrom(scenario)
    for field in ("hidden_context", "hidden_facts", "tool_mocks", "scripted_utterances"):
        shown.ClearField(field)
    return shown


def score_request(scenario: Scenario, transcript: Sequence[Entry], *, own: bool) -> ScoreRequest:
    """Unless the scenario is the caller's `own`, nothing that is still hidden is sent.

    What the judge never had, its feedback cannot give away.
    """
    return ScoreRequest(
        transcript=transcript,
        rubric=scenario.rubric,
        objective=scenario.objective,
        policy=scenario.policy,
        objections=scenario.objections,
        hidden_context=scenario.hidden_context if own else "",
        hidden_facts=[
            KnownFact(
                id=fact.id,
                topic=fact.topic,
                wording=fact.wording if own or revealed_at(fact.wording, transcript) else "",
            )
            for fact in scenario.hidden_facts
        ],
    )
