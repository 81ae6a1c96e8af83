"""OpenAI's chat completions as plain data, for a model server and a deployed agent alike."""

import json
from collections.abc import Iterator
from typing import Any

from service_kit.models.prompt import Message, Prompt, ToolUse
from sparring.contract.agent_json import call_fields


def request(prompt: Prompt) -> dict[str, Any]:
    system = [{"role": "system", "content": "\n".join(prompt.system)}] if prompt.system else []
    messages = [each for message in prompt.messages for each in _messages(message)]
    body: dict[str, Any] = {"model": prompt.model, "messages": system + messages}
    if prompt.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            }
            for tool in prompt.tools
        ]
    return body


def tool_use(call: dict[str, Any]) -> ToolUse:
    """Raises `Invalid` if it has no name, or its arguments are not a JSON object."""
    fields = call_fields(call)
    return ToolUse(str(call.get("id") or fields["name"]), fields["name"], fields["arguments"])


def _messages(message: Message) -> Iterator[dict[str, Any]]:
    for use_id, result in message.tool_results:
        yield {"role": "tool", "tool_call_id": use_id, "content": result}
    text = "\n".join(message.parts)
    if message.tool_uses:
        calls = [
            {
                "id": use.id,
                "type": "function",
                "function": {"name": use.name, "arguments": json.dumps(use.arguments)},
            }
            for use in message.tool_uses
        ]
        yield {"role": message.role, "content": text or None, "tool_calls": calls}
    elif message.parts:
        yield {"role": message.role, "content": text}
