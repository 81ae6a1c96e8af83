"""The tool calls in a deployed agent's JSON."""

from service_kit.models.chat_format import tool_use
from service_kit.models.prompt import ToolUse, Unusable
from simulator_service.agents.chat import tool_call
from simulator_service.conversation import AgentFailed
from sparring.v1.agent_service_pb2 import ToolCalls


def sort_calls(listed: object, waiting: bool) -> tuple[ToolCalls | None, list[ToolUse]]:
    """The calls that the agent made, and those that it hands back.

    A call is handed back if it has no `result` and the agent is `waiting` for one.
    """
    if listed is None:
        return None, []
    if not isinstance(listed, list):
        raise AgentFailed("The agent's tool calls are not a list.")
    made, handed_back = ToolCalls(), []
    for call in listed:
        try:
            use = tool_use(call)
        except Unusable as error:
            raise AgentFailed(f"In the agent's reply, {error.message}.") from None
        if waiting and "result" not in call:
            handed_back.append(use)
        else:
            made.calls.append(tool_call(use, call.get("result")))
    return made, handed_back
