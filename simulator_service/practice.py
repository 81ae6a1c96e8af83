"""`PracticeService`. It keeps nothing: no practice text reaches a database, file or log."""

import asyncio
from collections.abc import AsyncIterator

from service_kit.models.prompt import OnText
from service_kit.usage import tally
from simulator_service.customer.casting import Casting
from simulator_service.customer.customer import next_turn, turns_taken
from simulator_service.judge import Judge
from simulator_service.scenarios.catalog import Catalog, check_practicable
from simulator_service.scenarios.disclosure import score_request, without_hidden
from sparring.v1.practice_service_pb2 import (
    ListScenariosRequest,
    ListScenariosResponse,
    ScorePracticeRequest,
    StreamTurnResponse,
    TurnRequest,
    TurnResponse,
)
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.score_pb2 import Score


class PracticeService:
    def __init__(self, catalog: Catalog, casting: Casting, judge: Judge) -> None:
        self._catalog = catalog
        self._casting = casting
        self._judge = judge

    async def list_scenarios(self, _request: ListScenariosRequest) -> ListScenariosResponse:
        return ListScenariosResponse(scenarios=map(without_hidden, self._catalog))

    async def turn(self, request: TurnRequest, on_text: OnText | None = None) -> TurnResponse:
        scenario = self._scenario(request)
        improviser = self._casting.improviser(feelings=True)
        with tally() as usage:
            turn = await next_turn(improviser, scenario, request.transcript, on_text)
        turn.usage.CopyFrom(usage)
        turn.ended |= 0 < scenario.max_turns <= turns_taken(request.transcript) + 1
        return turn

    async def stream_turn(self, request: TurnRequest) -> AsyncIterator[StreamTurnResponse]:
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        turn = asyncio.create_task(self.turn(request, pieces.put_nowait))
        turn.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                yield StreamTurnResponse(delta=piece)
            yield StreamTurnResponse(turn=turn.result())
        finally:
            turn.cancel()

    async def score(self, request: ScorePracticeRequest) -> Score:
        own = request.HasField("scenario")
        scoring = score_request(self._scenario(request), request.transcript, own=own)
        if request.rubric:
            del scoring.rubric[:]
            scoring.rubric.extend(request.rubric)
        if request.HasField("threshold"):
            scoring.threshold = request.threshold
        return await self._judge.score(scoring)

    def _scenario(self, request: TurnRequest | ScorePracticeRequest) -> Scenario:
        if request.scenario_id:
            return self._catalog.get(request.scenario_id)
        check_practicable(request.scenario, "scenario.")
        return request.scenario
