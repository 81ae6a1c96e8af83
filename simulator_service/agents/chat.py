"""Agents that are sent a chat: a prompt on one of our models, or an OpenAI-compatible endpoint."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from service_kit.models.prompt import Message, Prompt, Reply, Tool, ToolUse
from simulator_service.agents.text_agent import latest_line
from simulator_service.conversation import AgentFailed
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.transcript_pb2 import Entry, ToolCall

Think = Callable[[Prompt], Awaitable[Reply]]

GENERIC_PROMPT = (
    "You are a company's sales and service agent, talking with a customer. Find out what they "
    "need, answer their concerns honestly, and agree on a clear next step. Keep your replies "
    "short and courteous. Never invent prices, policies or account details."
)
# No chat API takes a conversation that has no message from the user.
_CUE_TO_OPEN = "(A customer has just been connected. Greet them.)"
_MAX_TOKENS = 4000


def opening_prompt(spec: AgentSpec, model: str) -> Prompt:
    tools = [
        Tool(
            tool.name,
            tool.description,
            {"type": "object", "properties": {}} | to_dict(tool.parameters),
        )
        for tool in spec.tools
    ]
    system = [spec.prompt] if spec.prompt else []
    return Prompt(model, system, [], _MAX_TOKENS, continues=True, tools=tools)


class Chat:
    """One conversation's messages. They are only ever added to."""

    def __init__(self, opening: Prompt) -> None:
        self._opening = opening
        self._messages: list[Message] = []

    def ask(self, transcript: Sequence[Entry], results: Sequence[ToolCall]) -> Prompt:
        if results:
            uses = zip(self._messages[-1].tool_uses, results, strict=True)
            answers = [(use.id, _as_text(call)) for use, call in uses]
            self._messages.append(Message("user", [], tool_results=answers))
        else:
            self._messages.append(Message("user", [latest_line(transcript) or _CUE_TO_OPEN]))
        return replace(self._opening, messages=tuple(self._messages))

    def hear(self, reply: Reply) -> RespondResponse:
        # Claude may have nothing to add after a tool's result, and refuses such a message back.
        if reply.text.strip() or reply.tool_uses:
            self._messages.append(reply.as_message())
        return RespondResponse(messages=[reply.text], handed_back=map(tool_call, reply.tool_uses))


class PromptResponder:
    def __init__(self, think: Think, opening: Prompt) -> None:
        self._think = think
        self._chat = Chat(opening)

    async def __call__(
        self, transcript: Sequence[Entry], results: Sequence[ToolCall]
    ) -> RespondResponse:
        return self._chat.hear(await self._think(self._chat.ask(transcript, results)))


def tool_call(use: ToolUse, result: object = None) -> ToolCall:
    try:
        return from_dict({"name": use.name, "arguments": use.arguments, "result": result}, ToolCall)
    except Invalid:
        raise AgentFailed("A tool call's arguments or result are nested too deeply.") from None


def _as_text(call: ToolCall) -> str:
    result = to_dict(call.result)
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
