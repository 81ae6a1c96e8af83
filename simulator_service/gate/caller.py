"""The caller as the agent, over a two-way stream."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from simulator_service.agents.text_agent import Responder, Session
from simulator_service.conversation import AgentFailed
from sparring.contract.errors import Invalid
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.simulation_service_pb2 import PlayAgentRequest, SimulateEvent
from sparring.v1.transcript_pb2 import Entry, ToolCall


class CallerAgent:
    def __init__(self, send: Callable[[SimulateEvent], object]) -> None:
        self._send = send
        self._waiting: dict[str, asyncio.Future[PlayAgentRequest]] = {}
        self._gone: PlayAgentRequest | None = None

    def responder(self, session: Session) -> Responder:
        return partial(self._ask, session)

    async def listen(self, answers: AsyncIterator[PlayAgentRequest]) -> None:
        """An answer that comes after its question has timed out is dropped."""
        why = "The caller stopped answering."
        try:
            async for answer in answers:
                self._deliver(answer.session_id, answer)
        except Invalid as error:
            why = f"The caller sent a bad answer: {error.message}"
        self._gone = PlayAgentRequest(error=why)
        for session_id in self._waiting:
            self._deliver(session_id, self._gone)

    def _deliver(self, session_id: str, answer: PlayAgentRequest) -> None:
        if (waiting := self._waiting.get(session_id)) and not waiting.done():
            waiting.set_result(answer)

    async def _ask(
        self, session: Session, transcript: Sequence[Entry], results: Sequence[ToolCall]
    ) -> RespondResponse:
        if not (answer := self._gone):
            self._waiting[session.id] = asyncio.get_running_loop().create_future()
            self._send(SimulateEvent(question=session.request(transcript, results)))
            try:
                answer = await self._waiting[session.id]
            finally:
                del self._waiting[session.id]
        if answer.error:
            raise AgentFailed(answer.error)
        return answer.response
