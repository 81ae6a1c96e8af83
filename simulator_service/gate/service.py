"""`SimulationService`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing

from simulator_service.gate.batch import Batch
from simulator_service.gate.caller import CallerAgent
from simulator_service.gate.planner import Planner
from simulator_service.gate.suites import SuiteService
from sparring.v1.simulation_report_pb2 import SimulationReport
from sparring.v1.simulation_service_pb2 import (
    EvaluateSuiteRequest,
    PlayAgentRequest,
    SimulateEvent,
    SimulateRequest,
)
from sparring.v1.suite_service_pb2 import GetSuiteRequest

Events = asyncio.Queue[SimulateEvent | None]


class SimulationService:
    def __init__(self, planner: Planner, suites: SuiteService) -> None:
        self._planner = planner
        self._suites = suites

    async def simulate(self, request: SimulateRequest) -> SimulationReport:
        return await Batch(await self._planner.plan(request)).run()

    async def stream_simulate(self, request: SimulateRequest) -> AsyncIterator[SimulateEvent]:
        batch = Batch(await self._planner.plan(request))
        async with aclosing(_streamed(batch, Events())) as events:
            async for event in events:
                yield event

    async def play_agent(
        self, requests: AsyncIterator[PlayAgentRequest]
    ) -> AsyncIterator[SimulateEvent]:
        queue = Events()
        caller = CallerAgent(queue.put_nowait)
        batch = Batch(await self._planner.plan((await anext(requests)).simulate, caller.responder))
        listening = asyncio.create_task(caller.listen(requests))
        try:
            async with aclosing(_streamed(batch, queue)) as events:
                async for event in events:
                    yield event
        finally:
            listening.cancel()

    async def evaluate_suite(self, request: EvaluateSuiteRequest) -> SimulationReport:
        suite = await self._suites.get_suite(GetSuiteRequest(suite_id=request.suite_id))
        fields = {
            field.name: value
            for field, value in (*suite.ListFields(), *request.ListFields())
            if field.name not in ("id", "suite_id")
        }
        return await self.simulate(SimulateRequest(**fields))


async def _streamed(batch: Batch, queue: Events) -> AsyncGenerator[SimulateEvent]:
    yield SimulateEvent(started=batch.outline())
    run = asyncio.create_task(batch.run(lambda each: queue.put_nowait(SimulateEvent(result=each))))
    run.add_done_callback(lambda _: queue.put_nowait(None))
    try:
        while (event := await queue.get()) is not None:
            yield event
        yield SimulateEvent(report=run.result())
    finally:
        run.cancel()
