"""An answer in each provider's wire format, whole or as server-sent events."""

import json
from collections.abc import Iterator
from typing import Any

from fake_model.answers import Answer

PIECE_LENGTH = 12
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_FINISH_REASONS = {
    "end_turn": "stop",
    "max_tokens": "length",
    "refusal": "content_filter",
    "tool_use": "tool_calls",
}

Json = dict[str, Any]


def error(answer: Answer) -> Json:
    kind = answer.stream_error or _ERROR_TYPES.get(answer.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": answer.text}}


def message(model: str, answer: Answer, usage: dict[str, int]) -> Json:
    # A real reply can start with an empty thinking block, which is easily taken for the text.
    content: list[Json] = [{"type": "thinking", "thinking": "", "signature": "fake"}]
    content += [{"type": "text", "text": answer.text}] if answer.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(answer.tool_calls)
    ]
    head = {"id": "msg_fake", "type": "message", "role": "assistant", "model": model}
    return head | {
        "content": content,
        "stop_reason": _stop(answer),
        "stop_sequence": None,
        "usage": usage,
    }


def message_events(model: str, answer: Answer, usage: dict[str, int]) -> Iterator[bytes]:
    def event(kind: str, **fields: object) -> bytes:
        return f"event: {kind}\n".encode() + _data({"type": kind, **fields})

    empty = message(model, Answer(stop_reason=None), usage | {"output_tokens": 1})
    empty["content"] = []
    opening = event("message_start", message=empty)
    opening += event("content_block_start", index=0, content_block={"type": "text", "text": ""})
    yield opening
    for piece in _pieces(answer.text):
        yield event("content_block_delta", index=0, delta={"type": "text_delta", "text": piece})
    if answer.stream_error:
        yield event("error", error=error(answer)["error"])
    elif answer.stop_reason:
        delta = {"stop_reason": answer.stop_reason, "stop_sequence": None}
        closing = event(
            "message_delta", delta=delta, usage={"output_tokens": usage["output_tokens"]}
        )
        yield event("content_block_stop", index=0) + closing + event("message_stop")


def completion(model: str, answer: Answer, usage: dict[str, int]) -> Json:
    calls = [
        {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(answer.tool_calls)
    ]
    reply = {"role": "assistant", "content": answer.text or None, "tool_calls": calls or None}
    choice = {
        "index": 0,
        "message": reply,
        "finish_reason": _FINISH_REASONS.get(_stop(answer) or ""),
    }
    counts = {"prompt_tokens": usage["input_tokens"], "completion_tokens": usage["output_tokens"]}
    head = {"id": "chatcmpl-fake", "object": "chat.completion", "created": 0, "model": model}
    return head | {"choices": [choice], "usage": counts | {"total_tokens": sum(counts.values())}}


def completion_events(model: str, answer: Answer, usage: dict[str, int]) -> Iterator[bytes]:
    whole = completion(model, answer, usage) | {"object": "chat.completion.chunk"}

    def chunk(delta: Json, finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _data(whole | {"choices": [choice], "usage": None})

    yield chunk({"role": "assistant"})
    for piece in _pieces(answer.text):
        yield chunk({"content": piece})
    last = chunk({}, _FINISH_REASONS.get(_stop(answer) or ""))
    yield last + _data(whole | {"choices": []}) + b"data: [DONE]\n\n"


def _stop(answer: Answer) -> str | None:
    return "tool_use" if answer.tool_calls else answer.stop_reason


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + PIECE_LENGTH] for start in range(0, len(text), PIECE_LENGTH))


def _data(payload: Json) -> bytes:
    return f"data: {json.dumps(payload)}\n\n".encode()
