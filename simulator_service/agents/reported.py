"""The tool calls in a deployed agent's JSON."""

from collections.abc import Iterator
from contextlib import contextmanager

from service_kit.models.prompt import ToolUse
from simulator_service.conversation import AgentFailed
from sparring.contract import agent_json
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.v1.agent_service_pb2 import ToolCalls


@contextmanager
def reading_reply() -> Iterator[None]:
    """What cannot be read is the agent's failure, and not the caller's bad input."""
    try:
        yield
    except Invalid as error:
        raise AgentFailed(f"The agent's reply cannot be read: {error.message}.") from None


def sort_calls(listed: object, waiting: bool) -> tuple[ToolCalls | None, list[ToolUse]]:
    """The calls that a chat made, and those that it hands back, with the ids to answer them by."""
    if listed is None:
        return None, []
    with reading_reply():
        made, handed_back = agent_json.sort_calls(listed, waiting)
        calls = from_dict({"calls": [agent_json.call_fields(call) for call in made]}, ToolCalls)
        return calls, [_use(call) for call in handed_back]


def _use(call: dict[str, object]) -> ToolUse:
    fields = agent_json.call_fields(call)
    return ToolUse(str(call.get("id") or fields["name"]), fields["name"], fields["arguments"])
