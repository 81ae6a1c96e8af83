"""The one conversation loop, behind simulations, stored runs and voice."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Protocol

from simulator_service.customer.customer import next_turn, turns_taken
from simulator_service.customer.protocol import Improviser
from sparring.contract.errors import SparringError
from sparring.v1.conversation_pb2 import (
    STAGE_AGENT,
    STAGE_CUSTOMER,
    STOP_REASON_AGENT_ENDED,
    STOP_REASON_ERROR,
    STOP_REASON_GAVE_UP,
    STOP_REASON_MAX_TURNS,
    STOP_REASON_RESOLVED,
    STOP_REASON_SCRIPT_ENDED,
    STOP_REASON_UNSPECIFIED,
    Stage,
    StageError,
    StopReason,
)
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry

OnEntry = Callable[[Entry], Awaitable[object]]


class AgentFailed(SparringError):
    """The agent under test gave no usable reply. The message never quotes it."""

    reason, grpc_status, http_status = "AGENT_ERROR", "UNAVAILABLE", 502


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    stop: StopReason.ValueType = STOP_REASON_UNSPECIFIED
    """Why this is the customer's last line, if it is."""


class Customer(Protocol):
    async def speak(self, transcript: Sequence[Entry]) -> Line: ...


class Agent(Protocol):
    """The agent's side of one conversation."""

    ended: bool
    """It has hung up. The loop looks after each turn."""
    tool_calls_visible: bool
    """Its entries show every call that it made."""

    def respond(self, transcript: Sequence[Entry]) -> AsyncGenerator[Entry]:
        """Yield one turn's entries, or raise `AgentFailed`. Each joins `transcript` at once."""


@dataclass(frozen=True, slots=True)
class ScriptedCustomer:
    lines: Sequence[str]

    async def speak(self, transcript: Sequence[Entry]) -> Line:
        said = turns_taken(transcript)
        if said + 1 < len(self.lines):
            return Line(self.lines[said])
        return Line(self.lines[-1], STOP_REASON_SCRIPT_ENDED)


@dataclass(frozen=True, slots=True)
class LiveCustomer:
    improviser: Improviser
    scenario: Scenario
    max_turns: int
    """The service's cap. A scenario may set a lower one."""

    async def speak(self, transcript: Sequence[Entry]) -> Line:
        turn = await next_turn(self.improviser, self.scenario, transcript)
        if turn.ended:
            return Line(
                turn.message, STOP_REASON_RESOLVED if turn.resolved else STOP_REASON_GAVE_UP
            )
        cap = min(self.scenario.max_turns or self.max_turns, self.max_turns)
        if turns_taken(transcript) + 1 >= cap:
            return Line(turn.message, STOP_REASON_MAX_TURNS)
        return Line(turn.message)


@dataclass(slots=True)
class Conversation:
    """What has been said and how it stands, which outlasts an error in `play`."""

    transcript: list[Entry] = field(default_factory=list)
    stage: Stage.ValueType = STAGE_CUSTOMER
    """Whose move it is."""
    stop_reason: StopReason.ValueType = STOP_REASON_UNSPECIFIED
    """Set as soon as the customer's last line is known."""

    async def play(
        self, customer: Customer, agent: Agent, agent_opens: bool, on_entry: OnEntry | None = None
    ) -> None:
        """Take turns from wherever the transcript stands. The agent answers the last line."""
        transcript = self.transcript
        try:
            if transcript[-1].role == ROLE_CUSTOMER if transcript else agent_opens:
                await self._hear(agent, on_entry)
            while not self.stop_reason:
                self.stage = STAGE_CUSTOMER
                line = await customer.speak(transcript)
                self.stop_reason = line.stop
                transcript.append(Entry(role=ROLE_CUSTOMER, content=line.text))
                if on_entry:
                    await on_entry(transcript[-1])
                await self._hear(agent, on_entry)
        except SparringError:
            self.stop_reason = STOP_REASON_ERROR
            raise

    def blame(self, error: SparringError) -> StageError:
        return StageError(stage=self.stage, reason=error.reason, message=error.message)

    async def _hear(self, agent: Agent, on_entry: OnEntry | None) -> None:
        self.stage, spoke = STAGE_AGENT, False
        async with aclosing(agent.respond(self.transcript)) as entries:
            async for entry in entries:
                self.transcript.append(entry)
                spoke = spoke or bool(entry.content.strip())
                if on_entry:
                    await on_entry(entry)
        if agent.ended and any(entry.role == ROLE_AGENT for entry in self.transcript):
            self.stop_reason = self.stop_reason or STOP_REASON_AGENT_ENDED
        elif not spoke:
            raise AgentFailed("The agent's reply was empty.")
