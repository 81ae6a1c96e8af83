"""OpenAI's chat completions as plain data, for a model server and a deployed agent alike."""

import json
from collections.abc import Iterator
from typing import Any

import jiter

from service_kit.models.prompt import Message, Prompt, ToolUse, Unusable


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


def tool_use(call: Any) -> ToolUse:
    """Read `{id, function: {name, arguments}}` or `{name, arguments}`. Arguments may be JSON."""
    try:
        function = call.get("function") or call
        name, arguments = function["name"], function.get("arguments") or {}
        if isinstance(arguments, str):
            arguments = jiter.from_json(arguments.encode(), allow_inf_nan=False)
        if isinstance(name, str) and isinstance(arguments, dict):
            return ToolUse(str(call.get("id") or name), name, arguments)
    except (AttributeError, KeyError, ValueError):
        pass
    raise Unusable("a tool call lacks a name, or its arguments are not a JSON object")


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
