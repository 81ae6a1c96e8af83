"""A deployed agent that speaks OpenAI's chat completions."""

from collections.abc import Sequence

from yarl import URL

from service_kit.models import chat_format
from service_kit.models.prompt import Prompt, Reply
from simulator_service.agents.chat import Chat
from simulator_service.agents.endpoints import session_headers
from simulator_service.agents.http import Poster
from simulator_service.agents.text_agent import Session, reading_reply
from simulator_service.conversation import AgentFailed
from sparring.contract.agent_json import call_fields, sort_calls
from sparring.contract.from_json import from_dict
from sparring.v1.agent_pb2 import OpenAiEndpoint
from sparring.v1.agent_service_pb2 import RespondResponse, ToolCalls
from sparring.v1.transcript_pb2 import Entry, ToolCall

_PATH = "/chat/completions"
# After OpenAI's own two come those of compatible servers, which send them with HTTP 200.
_CUT_OFF = ("length", "content_filter", "error", "abort", "model_length")


def completions_url(endpoint: OpenAiEndpoint) -> URL:
    url = URL(endpoint.url)
    return url.with_path(url.path.rstrip("/").removesuffix(_PATH) + _PATH, keep_query=True)


class OpenAiResponder:
    def __init__(
        self, poster: Poster, endpoint: OpenAiEndpoint, opening: Prompt, session: Session
    ) -> None:
        self._poster = poster
        self._chat = Chat(opening)
        self._session_id = session.id
        self._headers = session_headers(endpoint.headers, session.id)
        if endpoint.api_key:
            self._headers["authorization"] = f"Bearer {endpoint.api_key}"

    async def __call__(
        self, transcript: Sequence[Entry], results: Sequence[ToolCall]
    ) -> RespondResponse:
        body = chat_format.request(self._chat.ask(transcript, results))
        body["user"] = self._session_id
        try:
            choice = (await self._poster.post(body, self._headers))["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            text = _text(message.get("content") or message.get("refusal") or "")
        except (AttributeError, LookupError, TypeError):
            raise AgentFailed("The agent's reply is not a chat completion.") from None
        if finish in _CUT_OFF:
            raise AgentFailed(f"The agent's reply was cut off ({finish}).")

        if (calls := message.get("tool_calls")) is None:
            return self._chat.hear(Reply(text))
        with reading_reply():
            made, handed_back = sort_calls(calls, finish == "tool_calls" or not text.strip())
            response = self._chat.hear(Reply(text, [*map(chat_format.tool_use, handed_back)]))
            response.made.CopyFrom(from_dict({"calls": [*map(call_fields, made)]}, ToolCalls))
        return response


def _text(content: str | list[dict[str, str]]) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
