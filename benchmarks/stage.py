"""What every tool plays against: the fake model, and an agent over HTTP. Neither is measured."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from benchmarks.peers.work import AGENT_REPLY, CUSTOMER_MODEL, Work
from fake_model import Answer, FakeModel, Request
from fake_model.answers import CUSTOMER_LINE, NOTE

CALL_SECONDS = 0.2
_PASSING_VALUES = {"string": NOTE, "boolean": True, "number": 10, "integer": 10, "array": []}


@dataclass(frozen=True)
class Stage:
    model: FakeModel
    agent: FakeModel

    def set_for(self, work: Work, first_token: float = 0, per_token: float = 0) -> Work:
        """Start afresh, with a cold cache, and tell the work where the servers are."""
        self.model.reset()
        self.model.script = _for_any_tool
        self.model.seconds_to_first_token, self.model.seconds_per_token = first_token, per_token
        self.agent.reset()
        self.agent.script = lambda _request: Answer(AGENT_REPLY)
        return replace(work, model_url=self.model.url, agent_url=f"{self.agent.url}/v1")


@contextmanager
def open_stage() -> Iterator[Stage]:
    with FakeModel(remembers=False) as model, FakeModel(remembers=False) as agent:
        yield Stage(model, agent)


def _for_any_tool(request: Request) -> Answer | None:
    """The same line from every customer, and a pass from every judge, in the shape it asks for."""
    if request.kind != "agent":
        return None  # One of Sparring's own prompts.
    if tools := request.body.get("tools"):
        last = tools[-1]
        return Answer(tool_calls=[(last["name"], _passing(last["input_schema"]))])
    if request.body["model"] == CUSTOMER_MODEL:
        as_json = "simulated_input" in request.text
        return Answer(json.dumps({"simulated_input": CUSTOMER_LINE}) if as_json else CUSTOMER_LINE)
    if request.schema:
        return Answer(json.dumps(_passing(request.schema)))
    return Answer(
        f"{NOTE}\nGRADE: C"
        if "GRADE" in request.text
        else json.dumps({"score": 10, "reason": NOTE})
    )


def _passing(schema: dict[str, Any]) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: _passing(field) for name, field in schema["properties"].items()}
    return _PASSING_VALUES[schema["type"]]
