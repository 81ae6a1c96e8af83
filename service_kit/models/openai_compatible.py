"""Any server that speaks OpenAI's chat completions: vLLM, Ollama, OpenRouter."""

from typing import Any

import openai

from service_kit.models import chat_format
from service_kit.models.failures import failure, unreachable
from service_kit.models.prices import has_price, priced
from service_kit.models.prompt import OnText, Prompt, Reply, Unusable
from service_kit.usage import charge
from sparring.contract.errors import Invalid
from sparring.v1.usage_pb2 import Usage

_FINISHED = ("stop", "tool_calls")
_UNFINISHED = {"length": "its answer was cut off", "content_filter": "it refused to answer"}
# Ollama drops the start of a prompt that overflows its context, and says nothing. Its smallest
# context is 2,048 tokens, and no tokenizer gets this many characters into a token of real text.
_SMALLEST_CONTEXT = 2000
_IMPOSSIBLE_CHARACTERS_PER_TOKEN = 7


class OpenAICompatible:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        self._base_url = base_url
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            # Given none, the SDK would send this server the OPENAI_API_KEY of the environment.
            api_key=api_key or "none",
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        )

    async def send(self, prompt: Prompt, on_text: OnText | None) -> Reply:
        request, calls = _request(prompt), None
        try:
            if on_text:
                text, finish, reported = await self._stream(request, on_text)
            else:
                completion = await self._client.chat.completions.create(**request)
                choice = completion.choices[0]
                text, calls = choice.message.content, choice.message.tool_calls
                finish, reported = choice.finish_reason, completion.usage
            usage = self._usage(prompt.model, reported)
        except openai.APIStatusError as error:
            # The body is left out: such servers often echo the request in it.
            raise failure(prompt.model, error.status_code, error.response.headers) from None
        except openai.APIError:
            raise unreachable(prompt.model) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unusable("its server did not answer with a chat completion") from None

        charge(prompt.model, usage)
        if finish not in _FINISHED:
            raise Unusable(_UNFINISHED.get(finish, "its answer broke off"))
        if _was_shortened(request, usage):
            raise Unusable("its server read only part of the prompt; raise its context length")
        try:
            return Reply(text or "", [chat_format.tool_use(call.to_dict()) for call in calls or ()])
        except Invalid as error:
            raise Unusable(error.message) from None

    def is_priced(self, model: str) -> bool:
        return has_price(model, self._base_url)

    async def close(self) -> None:
        await self._client.close()

    async def _stream(self, request: dict[str, Any], on_text: OnText) -> tuple[str, Any, Any]:
        pieces, finish, reported = [], None, None
        async with await self._client.chat.completions.create(
            **request, stream=True, stream_options={"include_usage": True}
        ) as chunks:
            async for chunk in chunks:
                reported = chunk.usage or reported
                for choice in chunk.choices:
                    finish = choice.finish_reason or finish
                    if choice.delta.content:
                        pieces.append(choice.delta.content)
                        on_text(choice.delta.content)
        return "".join(pieces), finish, reported

    def _usage(self, model: str, reported: Any) -> Usage:
        if reported is None:
            return Usage(model_calls=1, unpriced=True)
        details = reported.prompt_tokens_details
        cached = (details and details.cached_tokens) or 0
        usage = Usage(
            model_calls=1,
            input_tokens=reported.prompt_tokens - cached,
            cache_read_tokens=cached,
            output_tokens=reported.completion_tokens,
        )
        return priced(usage, model, self._base_url)


def _request(prompt: Prompt) -> dict[str, Any]:
    """No token cap or effort is sent: servers disagree on their names, and on what fits."""
    request = chat_format.request(prompt)
    if prompt.schema:
        shape = {"name": "answer", "schema": prompt.schema, "strict": True}
        request["response_format"] = {"type": "json_schema", "json_schema": shape}
    return request


def _was_shortened(request: dict[str, Any], usage: Usage) -> bool:
    tokens = usage.input_tokens + usage.cache_read_tokens
    texts = (each["content"] or "" for each in request["messages"])
    characters = sum(len(" ".join(text.split())) for text in texts)
    return tokens >= _SMALLEST_CONTEXT and characters > tokens * _IMPOSSIBLE_CHARACTERS_PER_TOKEN
