"""Claude, through the `anthropic` SDK.

Calls go through the client's `post` as plain JSON. `messages.create` sends the same bytes, but
copies the request and builds a typed reply, which costs a third of the call's CPU.
"""

import re
from typing import Any

import anthropic
import httpx2
from pydantic_core import from_json, to_json

from service_kit.models.failures import failure, unreachable
from service_kit.models.prices import has_price, priced
from service_kit.models.prompt import Message, OnText, Prompt, Reply, ToolUse, Unusable
from service_kit.models.warmth import Warmth
from service_kit.usage import charge
from sparring.v1.usage_pb2 import Usage

_PRICED_AS = "https://api.anthropic.com"
# `Throttle` bounds the calls, so the pool need not. A new TLS connection costs several calls' CPU.
_POOL = httpx2.Limits(max_connections=100_000, keepalive_expiry=30)
# `Model` retries and times out, so that one 429 can slow every caller. These go with each call:
# the SDK deep-copies a default for every option that is left out.
_OPTIONS: anthropic.RequestOptions = {
    "max_retries": 0,
    "timeout": anthropic.Timeout(None, connect=10),
    "headers": {},
}
_CACHE = {"type": "ephemeral"}
_NO_EFFORT = re.compile(r"claude-(3|haiku-4|sonnet-4-[05]|opus-4-[01]|\w+-4-2025)")
# These think unless told not to. Older models do not by default, and newer ones always do.
_THINKING_IS_OPTIONAL = re.compile(r"claude-(haiku-5-5|sonnet-5|opus-5)(-\d{8})?")
_THINKING_TOKENS = {"low": 4000, "medium": 12000, "high": 24000, "xhigh": 40000, "max": 40000}
_FINISHED = ("end_turn", "stop_sequence", "tool_use")
_UNFINISHED = {
    "max_tokens": "its answer was cut off",
    "refusal": "it refused to answer",
    "model_context_window_exceeded": "the conversation does not fit its context window",
    "schema_enforcement_failed": "it could not keep to the answer's format",
    None: "its answer broke off",
}
_COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_write_tokens",
}
# An error in the middle of a stream comes with HTTP 200, and only its type says what it is.
_STREAM_ERRORS = {"overloaded_error": 529, "rate_limit_error": 429}


class _Client(anthropic.AsyncAnthropic):
    def platform_headers(self) -> dict[str, str]:
        """These only describe this machine to the vendor, and cost a twelfth of a call's CPU."""
        return {}


class Claude:
    def __init__(self, api_key: str) -> None:
        self._client = _Client(
            api_key=api_key,
            http_client=anthropic.DefaultAioHttpClient(follow_redirects=False, limits=_POOL),
            open_telemetry={"traces": False},
        )
        self._url = str(self._client.base_url.join("v1/messages"))
        self._warmth = Warmth()

    async def send(self, prompt: Prompt, on_text: OnText | None) -> Reply:
        usage = Usage()
        try:
            if on_text:
                reply, stop = await self._stream(prompt, usage, on_text)
            else:
                async with self._warmth.of(prompt):
                    reply, stop = await self._create(prompt, usage)
        except anthropic.APIStatusError as error:
            status = error.status_code
            if status == 200:
                status = _STREAM_ERRORS.get(error.type or "", 500)
            raise failure(prompt.model, status, error.response.headers, _detail(error)) from None
        except anthropic.APIConnectionError:
            raise unreachable(prompt.model) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unusable("its server did not answer as the Messages API does") from None
        finally:
            if usage.model_calls:
                charge(prompt.model, priced(usage, prompt.model, _PRICED_AS))
        if stop not in _FINISHED:
            raise Unusable(_UNFINISHED.get(stop, "it stopped before its answer was complete"))
        return reply

    def is_priced(self, model: str) -> bool:
        return has_price(model, _PRICED_AS)

    async def close(self) -> None:
        await self._client.close()

    async def _create(self, prompt: Prompt, usage: Usage) -> tuple[Reply, str | None]:
        response = await self._client.post(
            self._url, content=to_json(_request(prompt)), options=_OPTIONS, cast_to=httpx2.Response
        )
        message = from_json(response.content)
        _count(usage, message["usage"])
        blocks = message["content"]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        if not prompt.tools:
            return Reply(text), message["stop_reason"]
        uses = [
            ToolUse(block["id"], block["name"], block["input"])
            for block in blocks
            if block["type"] == "tool_use"
        ]
        # The API may write a blank text block, but does not take one back.
        kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
        return Reply(text, uses, kept), message["stop_reason"]

    async def _stream(
        self, prompt: Prompt, usage: Usage, on_text: OnText
    ) -> tuple[Reply, str | None]:
        pieces, stop = [], None
        async with await self._client.post(
            self._url,
            content=to_json(_request(prompt) | {"stream": True}),
            options=_OPTIONS,
            cast_to=object,
            stream=True,
            stream_cls=anthropic.AsyncStream[object],
        ) as events:
            async for event in events:
                match event:
                    case {"delta": {"type": "text_delta", "text": str(piece)}}:
                        pieces.append(piece)
                        on_text(piece)
                    case {"type": "message_start", "message": {"usage": reported}}:
                        _count(usage, reported)
                    case {"type": "message_delta", "delta": delta, "usage": reported}:
                        _count(usage, reported)
                        stop = delta["stop_reason"]
        return Reply("".join(pieces)), stop


def _request(prompt: Prompt) -> dict[str, Any]:
    system = _blocks(prompt.system)  # At most three: the API takes four cache marks in all.
    request: dict[str, Any] = {
        "model": prompt.model,
        "max_tokens": prompt.max_tokens + _THINKING_TOKENS[prompt.effort],
        "messages": [{"role": each.role, "content": _content(each)} for each in prompt.messages],
    }
    if prompt.tools:
        request["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in prompt.tools
        ]
    if system:
        request["system"] = [block | {"cache_control": _CACHE} for block in system]
    if prompt.continues:
        request["cache_control"] = _CACHE
    if not prompt.think and _THINKING_IS_OPTIONAL.fullmatch(prompt.model):
        request["thinking"] = {"type": "disabled"}

    output: dict[str, Any] = {} if _NO_EFFORT.match(prompt.model) else {"effort": prompt.effort}
    if prompt.schema:
        output["format"] = {"type": "json_schema", "schema": prompt.schema}
    return request | {"output_config": output} if output else request


def _content(message: Message) -> list[Any]:
    return list(message.blocks) or [
        *(
            {"type": "tool_result", "tool_use_id": use_id, "content": result}
            for use_id, result in message.tool_results
        ),
        *_blocks(message.parts),
    ]


def _blocks(texts: Any) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text} for text in texts if text.strip()]


def _count(usage: Usage, reported: Any) -> None:
    """Counts in a stream are running totals, and its last event may leave some out."""
    usage.model_calls = 1
    for theirs, ours in _COUNTS.items():
        if count := reported.get(theirs):
            setattr(usage, ours, count)


def _detail(error: anthropic.APIStatusError) -> str:
    match error.body:
        case {"error": {"message": str(message)}}:
            return message
    return ""
