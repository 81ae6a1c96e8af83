"""What the Messages API refuses, as its documentation has it."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from anthropic.types import Model

from fake_model.answers import Answer, Request, blocks

API_KEY = "sk-ant-fake"

_MODELS = {name for member in get_args(Model) for name in get_args(member)}
_UNSUPPORTED_KEYWORDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "multipleOf"}
_ALWAYS_THINKS = ("claude-sonnet-5-", "claude-opus-5-", "claude-fable")
_TAKES_NO_EFFORT = "claude-haiku-4-5"
_CACHE_MARKS = 4


def refusal(request: Request) -> Answer | None:
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    if API_KEY not in (bearer, request.headers.get("x-api-key")):
        return Answer("invalid API key", status=401)
    if request.body.get("model") not in _MODELS:
        return Answer(f"model: {request.body.get('model')}", status=404)
    mistake = next(_mistakes(request), None)
    return Answer(mistake, status=400) if mistake else None


def _mistakes(request: Request) -> Iterator[str]:
    body, model = request.body, request.body["model"]
    if not body.get("messages") or "max_tokens" not in body:
        yield "messages and max_tokens are required"
    for removed in {"temperature", "top_p", "top_k", "seed"} & body.keys():
        yield f"{removed}: Extra inputs are not permitted"
    if body["messages"][-1]["role"] == "assistant" and not model.startswith(_TAKES_NO_EFFORT):
        yield "This model does not support assistant message prefill."
    if "effort" in body.get("output_config", {}) and model.startswith(_TAKES_NO_EFFORT):
        yield "This model does not support the effort parameter."
    if model.startswith(_ALWAYS_THINKS):
        if body.get("thinking", {}).get("type") == "disabled":
            yield "This model does not support disabling thinking."
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            yield "This model does not support forced tool use."
    if request.raw.count(b'"cache_control":') > _CACHE_MARKS:
        yield f"A maximum of {_CACHE_MARKS} blocks with cache_control may be provided."
    for message in body["messages"]:
        content = blocks(message["content"])
        if not content or any(
            each["type"] == "text" and not each["text"].strip() for each in content
        ):
            yield "messages: text content blocks must contain non-whitespace text"
        elif content[-1]["type"] == "thinking":
            yield "messages: The final block in an assistant message cannot be `thinking`."
    yield from _schema_mistakes(request.schema)


def _schema_mistakes(schema: dict[str, Any]) -> Iterator[str]:
    if unsupported := sorted(_UNSUPPORTED_KEYWORDS & schema.keys()):
        yield f"output_config.format.schema: {json.dumps(unsupported)} is not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "output_config.format.schema: additionalProperties must be false"
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from _schema_mistakes(inner)
