"""From a request to an accepted run. Whatever would stop it is found here, before any spend."""

import sqlalchemy as sa

from service_kit.masking import mask
from simulator_service.judge import Judge
from simulator_service.runs import assessments, lifecycle
from simulator_service.runs.dispatch import Dispatcher
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.store import Record, RunStore, digest_of
from simulator_service.runs.tables import runs
from simulator_service.scenarios.library import Library
from sparring.contract.errors import Conflict, Invalid
from sparring.contract.to_json import to_dict
from sparring.v1 import run_pb2
from sparring.v1.run_pb2 import Run
from sparring.v1.run_service_pb2 import CreateRunRequest
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.usage_pb2 import Usage
from sparring.v1.workspace_service_pb2 import Caller


class Intake:
    def __init__(
        self,
        store: RunStore,
        library: Library,
        lineup: Lineup,
        judge: Judge,
        dispatcher: Dispatcher,
    ) -> None:
        self._store = store
        self._library = library
        self._lineup = lineup
        self._judge = judge
        self._dispatcher = dispatcher

    async def accept(self, request: CreateRunRequest, caller: Caller) -> str:
        """Return the run's id. From then on the run survives a crash."""
        request.target_id = request.target_id.strip()
        is_person = request.target_kind == run_pb2.TARGET_KIND_HUMAN_REP
        if is_person:
            assessments.check_request(request, caller)
        if request.tts_provider and request.mode != run_pb2.RUN_MODE_VOICE:
            raise Invalid.field("tts_provider", "applies only to a voice run")

        key = digest_of([caller.workspace, caller.name, request.request_id])
        digest = digest_of(to_dict(request) | {"wait": None})
        if request.request_id and (earlier := await self._earlier(key, digest)):
            return earlier
        record = await self._record(request, caller)
        named = {"request_key": key if request.request_id else None, "request_digest": digest}
        if is_person:
            await assessments.open_conversation(record, self._lineup.customer(record))
            added = await self._store.add(record, **named)
        else:
            async with self._dispatcher.owing() as replica:
                added = await self._store.add(record, owed_by=replica, **named)
        return record.run.id if added else await self._earlier(key, digest)

    async def _record(self, request: CreateRunRequest, caller: Caller) -> Record:
        scenario = await self._library.find(caller.workspace, request.scenario_id)
        record = Record(caller.workspace, _new_run(request, caller), Scenario())
        record.scenario.CopyFrom(scenario)
        if request.HasField("agent_opens"):
            record.scenario.agent_opens = request.agent_opens
        record.run.scenario_title = scenario.title
        record.run.agent_opens = record.scenario.agent_opens
        await self._lineup.admit(record)
        record.run.judge_model = (await self._judge.models())[0].name
        return record

    async def _earlier(self, key: str, digest: str) -> str:
        query = sa.select(runs.c.id, runs.c.request_digest).where(runs.c.request_key == key)
        for row in await self._store.select(query):
            if row.request_digest != digest:
                raise Conflict("This request_id was already used, for a different run.")
            return str(row.id)
        return ""


def _new_run(request: CreateRunRequest, caller: Caller) -> Run:
    run = Run(
        id=lifecycle.new_id(),
        status=run_pb2.RUN_STATUS_QUEUED,
        scenario_id=request.scenario_id,
        target_id=request.target_id,
        target_kind=request.target_kind or run_pb2.TARGET_KIND_FLOW,
        mode=request.mode,
        agent_prompt=mask(request.agent_prompt),
        agent_model=request.agent_model,
        proxy_model=request.proxy_model,
        tts_provider=request.tts_provider,
        seed=request.seed if request.HasField("seed") else None,
        created_by=caller.name,
        usage=Usage(cost_cents=0),
    )
    run.create_time.GetCurrentTime()
    return run
