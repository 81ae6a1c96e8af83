"""A practice conversation. The service keeps nothing, so the transcript lives here."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import grpc

from sparring.contract.errors import Unavailable
from sparring.v1.practice_service_pb2 import (
    ScorePracticeRequest,
    StreamTurnResponse,
    TurnRequest,
    TurnResponse,
)
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.score_pb2 import Score
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry

OnText = Callable[[str], object]


class _Conversation:
    """An exchange is added only once the customer has answered, so a failed one can be repeated."""

    def __init__(self, scenario: str | Scenario, transcript: Iterable[Entry]) -> None:
        field = "scenario_id" if isinstance(scenario, str) else "scenario"
        self._scenario: dict[str, Any] = {field: scenario}
        self.transcript = list(transcript)

    def add(self, line: str) -> None:
        """Add an agent's line without asking for an answer, such as a goodbye."""
        self.transcript.append(Entry(role=ROLE_AGENT, content=line))

    def _turn_request(self, line: str | None) -> TurnRequest:
        said = [] if line is None else [Entry(role=ROLE_AGENT, content=line)]
        return TurnRequest(**self._scenario, transcript=[*self.transcript, *said])

    def _keep(self, line: str | None, turn: TurnResponse | None) -> TurnResponse:
        if turn is None:
            raise Unavailable("The stream ended before the customer's turn did.")
        if line is not None:
            self.add(line)
        self.transcript.append(Entry(role=ROLE_CUSTOMER, content=turn.message))
        return turn

    def _score_request(self, rubric: Sequence[Criterion]) -> ScorePracticeRequest:
        return ScorePracticeRequest(**self._scenario, transcript=self.transcript, rubric=rubric)


class Practice(_Conversation):
    def __init__(
        self, channel: grpc.Channel, scenario: str | Scenario, transcript: Iterable[Entry] = ()
    ) -> None:
        super().__init__(scenario, transcript)
        self._stub = PracticeServiceStub(channel)

    def turn(self, line: str | None = None, on_text: OnText | None = None) -> TurnResponse:
        """Say `line`, if any, and get the customer's answer. `on_text` gets it piece by piece."""
        request, turn = self._turn_request(line), None
        if on_text is None:
            return self._keep(line, self._stub.Turn(request))
        for event in self._stub.StreamTurn(request):
            turn = _heard(event, on_text)
        return self._keep(line, turn)

    def score(self, rubric: Sequence[Criterion] = ()) -> Score:
        """A `rubric` replaces the scenario's."""
        return self._stub.Score(self._score_request(rubric))


class AsyncPractice(_Conversation):
    """`Practice`, awaited."""

    def __init__(
        self, channel: grpc.aio.Channel, scenario: str | Scenario, transcript: Iterable[Entry] = ()
    ) -> None:
        super().__init__(scenario, transcript)
        self._stub = PracticeServiceStub(channel)

    async def turn(self, line: str | None = None, on_text: OnText | None = None) -> TurnResponse:
        request, turn = self._turn_request(line), None
        if on_text is None:
            return self._keep(line, await self._stub.Turn(request))
        async for event in self._stub.StreamTurn(request):
            turn = _heard(event, on_text)
        return self._keep(line, turn)

    async def score(self, rubric: Sequence[Criterion] = ()) -> Score:
        return await self._stub.Score(self._score_request(rubric))


def _heard(event: StreamTurnResponse, on_text: OnText) -> TurnResponse | None:
    if event.HasField("turn"):
        return event.turn
    on_text(event.delta)
    return None
