"""One batch, as its caller follows it."""

import asyncio
import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, aclosing
from pathlib import Path
from typing import Any

from sparring.client import AsyncClient, connect_async
from sparring.contract.errors import Invalid, Unavailable
from sparring.contract.from_json import from_dict
from sparring.contract.validation import validate
from sparring.gate.agent_file import allowing
from sparring.gate.functions import AgentFunction, FunctionAgent
from sparring.gate.suite_file import SuiteFile
from sparring.reports.comparison import compare
from sparring.reports.summary import conclude, trials_of
from sparring.v1.conversation_pb2 import StageError
from sparring.v1.simulation_report_pb2 import RESULT_STATUS_ERROR, ScenarioResult, SimulationReport
from sparring.v1.simulation_service_pb2 import PlayAgentRequest, SimulateEvent, SimulateRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from sparring.v1.usage_pb2 import Usage

Suite = str | os.PathLike[str] | Mapping[str, Any] | SimulateRequest

# A suite may set these and still be judged again, but to ask for both at once is a mistake.
_FOR_PLAYING = ("agent_id", "candidate_version_id", "trials", "confirm_failures")
_UNFINISHED = StageError(reason="INTERRUPTED", message="The batch stopped before this finished.")


def simulate(
    suite: Suite, agent: AgentFunction | None = None, *, local: bool = False, **fields: Any
) -> SimulationReport:
    """Play a suite against `agent`, or else against the agent that the suite names.

    `suite` is a file, its content, or a request, and `fields` are set on top of it. The services
    are those at `SPARRING_URL`, or else are started for the call.
    """
    return asyncio.run(simulate_async(suite, agent, local=local, **fields))


async def simulate_async(
    suite: Suite,
    agent: AgentFunction | None = None,
    *,
    local: bool = False,
    client: AsyncClient | None = None,
    **fields: Any,
) -> SimulationReport:
    """`simulate`, awaited. With a `client`, many batches can share one set of services."""
    async with AsyncExitStack() as stack:
        request = SimulateRequest()
        if isinstance(suite, str | os.PathLike):
            replaced = agent or fields.get("agent_id") or fields.get("rejudge")
            file = SuiteFile(Path(suite), with_agent=not replaced, for_function=bool(agent))
            request, agent, local = file.request, agent or file.function(), local or file.local
            stack.enter_context(file.locating())
        elif isinstance(suite, SimulateRequest):
            request.CopyFrom(suite)
        else:
            request = from_dict(dict(suite), SimulateRequest)
        override(request, fields, has_function=bool(agent))
        if client is None:
            services = connect_async(local=local, environment=allowing(request.agent))
            client = await stack.enter_async_context(services)
        return await Simulation(request, agent).run(client)


def override(request: SimulateRequest, fields: Mapping[str, Any], has_function: bool) -> None:
    """Replace each field that has a value, even with zero or false.

    One that would be ignored is refused: a green gate must stand for what was asked for.
    """
    given = {name: value for name, value in fields.items() if value is not None}
    if "rejudge" in given and (idle := [name for name in _FOR_PLAYING if name in given]):
        raise Invalid(f"{idle[0]} cannot go with rejudge, which plays no agent.")
    has_baseline = given.get("baseline_version_id") or request.baseline_version_id
    if has_function and "agent_id" in given and not has_baseline:
        raise Invalid("A function plays in place of a registered agent; name only one of them.")
    changes = from_dict(given, SimulateRequest)
    validate(changes)
    for name in given.keys() & request.DESCRIPTOR.fields_by_name.keys():
        request.ClearField(name)  # type: ignore[arg-type]
    request.MergeFrom(changes)


class Simulation:
    def __init__(self, request: SimulateRequest, function: AgentFunction | None = None) -> None:
        if function and request.HasField("rejudge"):
            raise Invalid("A function cannot go with rejudge, which plays no agent.")
        self._request = request
        self._agent = FunctionAgent(function) if function else None
        self._outline: SimulationReport | None = None
        self._finished: dict[str, ScenarioResult] = {}

    async def run(
        self, client: AsyncClient, on_result: Callable[[ScenarioResult], object] = lambda _: None
    ) -> SimulationReport:
        async with aclosing(self._events(SimulationServiceStub(client.channel))) as events:
            async for event in events:
                if event.HasField("started"):
                    self._outline = self._named(event.started)
                elif event.HasField("result"):
                    self._finished[event.result.id] = event.result
                    on_result(event.result)
                elif event.HasField("report"):
                    return self._named(event.report)
        raise Unavailable("The stream ended before the report.")

    def so_far(self) -> SimulationReport | None:
        """What had finished when `run` was cut short, with the rest as errors. It never passes."""
        if not self._outline or not self._finished:
            return None
        report = SimulationReport()
        report.CopyFrom(self._outline)
        for result in report.results:
            unfinished = ScenarioResult(status=RESULT_STATUS_ERROR, error=_UNFINISHED)
            result.MergeFrom(self._finished.get(result.id, unfinished))
        spent = [trial.usage for result in report.results for trial in trials_of(result)]
        cents, unpriced = sum(each.cost_cents for each in spent), any(u.unpriced for u in spent)
        conclude(report, Usage(unpriced=True) if unpriced else Usage(cost_cents=cents))
        if report.gate.passed:
            report.gate.passed, report.gate.reason = False, "The batch did not run to its end."
        if self._request.baseline.results:
            report.comparison.CopyFrom(compare(self._request.baseline, report))
        return report

    def _named(self, report: SimulationReport) -> SimulationReport:
        if self._agent:
            report.agent.description = self._agent.name
        return report

    async def _events(self, stub: Any) -> AsyncGenerator[SimulateEvent]:
        """Answers the agent's questions on the way."""
        outbox: asyncio.Queue[PlayAgentRequest] = asyncio.Queue()
        answering: set[asyncio.Task[None]] = set()

        async def requests() -> AsyncIterator[PlayAgentRequest]:
            yield PlayAgentRequest(simulate=self._request)
            while True:
                yield await outbox.get()

        async def answer(agent: FunctionAgent, event: SimulateEvent) -> None:
            outbox.put_nowait(await agent.answer(event.question))

        stream = stub.PlayAgent(requests()) if self._agent else stub.StreamSimulate(self._request)
        try:
            async with aclosing(stream):
                async for event in stream:
                    if self._agent and event.HasField("question"):
                        answering.add(task := asyncio.create_task(answer(self._agent, event)))
                        task.add_done_callback(answering.discard)
                    else:
                        yield event
        finally:
            for task in answering:
                task.cancel()
