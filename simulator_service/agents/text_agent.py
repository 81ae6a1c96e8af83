"""What every kind of text agent shares: replies become entries, and mocks answer tool calls."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from service_kit.tool_calls import matches
from simulator_service.conversation import AgentFailed
from sparring.contract.errors import Invalid
from sparring.contract.validation import validate
from sparring.v1.agent_service_pb2 import RespondRequest, RespondResponse
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry, ToolCall

DEFAULT_TIMEOUT_SECONDS = 60.0
MAX_REPLY_BYTES = 2**20
_MAX_MESSAGES = 20
# Or one runaway agent could make a whole batch's report too large to deliver.
_MAX_CONVERSATION_BYTES = 2 * 2**20


@dataclass(frozen=True, slots=True)
class Session:
    scenario: Scenario
    id: str = field(default_factory=lambda: f"sim_{secrets.token_hex(12)}")

    def request(self, transcript: Sequence[Entry], results: Sequence[ToolCall]) -> RespondRequest:
        return RespondRequest(
            session_id=self.id,
            simulation=True,
            scenario_id=self.scenario.id,
            transcript=transcript,
            message=latest_line(transcript),
            tool_results=results,
        )


class Responder(Protocol):
    """One kind of agent, for the length of one conversation."""

    async def __call__(
        self, transcript: Sequence[Entry], results: Sequence[ToolCall], /
    ) -> RespondResponse:
        """Answer the `results` of the calls last handed back or, with none, the customer."""


@dataclass(frozen=True, slots=True)
class Player:
    """An agent that has passed its checks, and can play any number of conversations."""

    responder: Callable[[Session], Responder]
    max_tool_steps: int
    timeout: float | None
    """None where a call may first wait its turn, and so the responder times it."""
    shows_calls: bool | None
    """Whether its tool calls can be seen. None means that only its replies will tell."""
    model: str = ""
    """The model that the simulator pays for, if it is a prompt agent."""

    def start(self, scenario: Scenario) -> "TextAgent":
        return TextAgent(self, Session(scenario))


class TextAgent:
    def __init__(self, player: Player, session: Session) -> None:
        self.session = session
        self.ended = False
        self.tool_calls_visible = bool(player.shows_calls)
        self._player = player
        self._responder = player.responder(session)
        self._mock_uses: Counter[int] = Counter()
        self._bytes = 0

    async def respond(self, transcript: Sequence[Entry]) -> AsyncGenerator[Entry]:
        results: Sequence[ToolCall] = ()
        for _ in range(self._player.max_tool_steps + 1):
            async with answering_within(self._player.timeout):
                response = await self._responder(transcript, results)
            results = response.handed_back
            self.ended = response.ended
            self.tool_calls_visible |= response.HasField("made") or bool(results)
            for call in results:
                self._mock(call)
            self._bytes += response.ByteSize()
            if self._bytes > _MAX_CONVERSATION_BYTES:
                raise AgentFailed("The agent's replies and tool calls come to more than 2 MB.")
            for entry in _entries(response):
                yield _checked(entry)
            if self.ended or not results:
                return
        steps = self._player.max_tool_steps
        raise AgentFailed(f"The agent was still calling tools after {steps} steps in one turn.")

    def _mock(self, call: ToolCall) -> None:
        """The mock that names the most arguments wins, so one with none is a fallback."""
        mocks = self.session.scenario.tool_mocks
        fitting = [index for index, mock in enumerate(mocks) if matches(call, mock)]
        if not fitting:
            call.result.Clear()
            call.result.struct_value["error"] = f"{call.name} has no result for these arguments."
            return
        chosen = max(fitting, key=lambda index: len(mocks[index].arguments))
        results = mocks[chosen].results
        call.result.CopyFrom(results[min(self._mock_uses[chosen], len(results) - 1)])
        self._mock_uses[chosen] += 1


@asynccontextmanager
async def answering_within(seconds: float | None) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise AgentFailed(f"The agent gave no reply in {seconds:g} s.") from None


@contextmanager
def reading_reply() -> Iterator[None]:
    """What cannot be read is the agent's failure, and not the caller's bad input."""
    try:
        yield
    except Invalid as error:
        raise AgentFailed(f"The agent's reply cannot be read: {error.message}.") from None


def latest_line(transcript: Sequence[Entry]) -> str:
    return next((each.content for each in reversed(transcript) if each.role == ROLE_CUSTOMER), "")


def _entries(response: RespondResponse) -> Iterator[Entry]:
    """Calls that the agent made come before its words, and those it hands back come after."""
    if len(response.messages) > _MAX_MESSAGES:
        raise AgentFailed(f"The agent sent more than {_MAX_MESSAGES} messages in one reply.")
    first, *rest = [message for message in response.messages if message.strip()] or [""]
    if first or response.made.calls:
        yield Entry(role=ROLE_AGENT, content=first, tool_calls=response.made.calls)
    for message in rest:
        yield Entry(role=ROLE_AGENT, content=message)
    if response.handed_back:
        yield Entry(role=ROLE_AGENT, tool_calls=response.handed_back)


def _checked(entry: Entry) -> Entry:
    try:
        validate(entry)
    except Invalid as error:
        raise AgentFailed(f"The agent's reply breaks a limit: {error.message}.") from None
    return entry
