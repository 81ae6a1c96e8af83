"""A deployed agent behind any JSON endpoint: a template shapes the request, a path the reply."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from simulator_service.agents.endpoints import session_headers
from simulator_service.agents.http import Poster
from simulator_service.agents.text_agent import Session, latest_line, reading_reply
from simulator_service.conversation import AgentFailed
from sparring.contract.agent_json import chat_messages, read_reply
from sparring.contract.errors import Invalid, quoted
from sparring.contract.to_json import to_dict
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.transcript_pb2 import Entry, ToolCall

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_NAMES = ("message", "messages", "session_id", "scenario_id", "tool_results", "prompt", "model")
_MAX_PLACEHOLDERS = 20


class Webhook:
    """An endpoint's template and paths, checked and compiled."""

    def __init__(self, spec: AgentSpec, path: str) -> None:
        endpoint, where = spec.webhook, f"{path}webhook"
        self.spec = spec
        self.template = to_dict(endpoint.request_template)
        self.placeholders = _placeholders(self.template, f"{where}.request_template")
        self.reply = _compiled(endpoint.reply_path or "reply", f"{where}.reply_path")
        calls = endpoint.tool_calls_path or ("" if endpoint.reply_path else "tool_calls")
        self.calls = _compiled(calls, f"{where}.tool_calls_path") if calls else None


class WebhookResponder:
    def __init__(self, poster: Poster, webhook: Webhook, session: Session) -> None:
        self._poster = poster
        self._webhook = webhook
        self._headers = session_headers(webhook.spec.webhook.headers, session.id)
        self._constants = {
            "session_id": session.id,
            "scenario_id": session.scenario.id,
            "simulation": True,
            "prompt": webhook.spec.prompt,
            "model": webhook.spec.model,
        }

    async def __call__(
        self, transcript: Sequence[Entry], results: Sequence[ToolCall]
    ) -> RespondResponse:
        values = self._constants | {
            "message": latest_line(transcript),
            "messages": chat_messages(transcript),
            "tool_results": [to_dict(call) for call in results],
        }
        template = self._webhook.template
        body = _filled(template, values) if template else values
        return self._read(await self._poster.post(body, self._headers))

    def _read(self, reply: Any) -> RespondResponse:
        webhook = self._webhook
        said = _found(webhook.reply, reply)
        calls = _found(webhook.calls, reply) if webhook.calls else None
        ended = isinstance(reply, dict) and reply.get("ended") is True
        if isinstance(said, dict) or (said is None and not calls and not ended):
            raise AgentFailed(f"The agent's reply has no text at {webhook.reply.expression}.")
        with reading_reply():
            response = read_reply(said, calls, ended)
        if response.handed_back and "tool_results" not in webhook.placeholders:
            raise AgentFailed("The agent hands back a call, but its template has no tool_results.")
        return response


def _placeholders(template: Any, field: str) -> Sequence[str]:
    if not template:
        return _NAMES
    names = _PLACEHOLDER.findall(json.dumps(template))
    if unknown := [name for name in names if name not in _NAMES]:
        known = ", ".join(_NAMES)
        raise Invalid.field(field, f"has no placeholder {quoted(unknown[0])}; there are {known}")
    if not {"message", "messages"} & set(names):
        raise Invalid.field(field, "needs {{message}} or {{messages}}, or the agent hears nothing")
    if len(names) > _MAX_PLACEHOLDERS:
        raise Invalid.field(field, f"has more than {_MAX_PLACEHOLDERS} placeholders")
    return names


def _filled(template: Any, values: Mapping[str, Any]) -> Any:
    """Values go into the parsed JSON, once, so no text can change the request's shape."""

    def as_text(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    if isinstance(template, dict):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return values.get(whole[1], template)
    return _PLACEHOLDER.sub(as_text, template)


def _compiled(path: str, field: str) -> ParsedResult:
    """People also write `$.reply` and `choices.0.text`."""
    expression = re.sub(r"(?:^|\.)(-?\d+)(?=\.|$)", r"[\1]", re.sub(r"^\$\.?", "", path))
    try:
        return jmespath.compile(expression or "@")
    except (JMESPathError, RecursionError):
        raise Invalid.field(field, "is not a path like choices[0].message.content") from None


def _found(path: ParsedResult, reply: Any) -> Any:
    try:
        return path.search(reply)
    except (JMESPathError, TypeError, ValueError):
        raise AgentFailed(f"The agent's reply does not fit {path.expression}.") from None
