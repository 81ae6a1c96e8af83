"""`RunService`."""

from collections.abc import AsyncIterator
from contextlib import aclosing, nullcontext

import sqlalchemy as sa
from google.api.httpbody_pb2 import HttpBody
from google.protobuf.empty_pb2 import Empty

from service_kit.access.roles import MANAGE_RUNS
from service_kit.context import current_call
from simulator_service.judge import Judge
from simulator_service.runs import assessments, lifecycle
from simulator_service.runs.dispatch import Dispatcher
from simulator_service.runs.intake import Intake
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.recordings import Recordings
from simulator_service.runs.store import Condition, Record, RunStore
from simulator_service.runs.tables import runs
from simulator_service.scenarios.disclosure import without_hidden
from sparring.contract.errors import Conflict, Forbidden, Invalid, NotFound
from sparring.contract.to_json import enum_name
from sparring.v1 import run_pb2
from sparring.v1 import run_service_pb2 as rpc
from sparring.v1.conversation_pb2 import STAGE_JUDGE
from sparring.v1.run_pb2 import Run, RunStatus

_PAGE_SIZE = 50


class RunService:
    def __init__(
        self,
        store: RunStore,
        intake: Intake,
        lineup: Lineup,
        judge: Judge,
        dispatcher: Dispatcher,
        recordings: Recordings,
    ) -> None:
        self._store = store
        self._intake = intake
        self._lineup = lineup
        self._judge = judge
        self._dispatcher = dispatcher
        self._recordings = recordings

    async def create_run(self, request: rpc.CreateRunRequest) -> Run:
        run_id = await self._intake.accept(request, current_call().caller)
        return await self._read(run_id, request.wait)

    async def get_run(self, request: rpc.GetRunRequest) -> Run:
        return await self._read(request.id)

    async def list_runs(self, request: rpc.ListRunsRequest) -> rpc.ListRunsResponse:
        size = request.page_size or _PAGE_SIZE
        where = _readable(
            status=request.status, scenario_id=request.scenario_id, target_id=request.target_id
        )
        query = sa.select(runs.c.summary).where(where).order_by(runs.c.id.desc()).limit(size + 1)
        if request.page_token:
            if not request.page_token.startswith(lifecycle.ID_PREFIX):
                raise Invalid.field("page_token", "is not one that a list of runs gave")
            query = query.where(runs.c.id < request.page_token)
        found = [Run.FromString(row.summary) for row in await self._store.select(query)]
        token = found[size - 1].id if len(found) > size else ""
        return rpc.ListRunsResponse(runs=found[:size], next_page_token=token)

    async def watch_run(self, request: rpc.WatchRunRequest) -> AsyncIterator[Run]:
        async with aclosing(self._store.follow(request.id, _readable())) as records:
            async for record in records:
                yield _shown(record)

    async def send_run_turn(self, request: rpc.SendRunTurnRequest) -> Run:
        caller = current_call().caller
        record = await self._store.get(request.id, _readable())
        assessments.check_turn(record.run, request, caller)
        request.entries_seen = len(record.run.transcript)
        await assessments.take_turn(record, self._lineup.customer, request)

        def replace(run: Run) -> None:
            # Of two turns sent at once, one is refused here and never shows its answer.
            assessments.check_turn(run, request, caller)
            run.CopyFrom(record.run)

        is_over = record.run.stop_reason
        async with self._dispatcher.owing() if is_over else nullcontext() as replica:
            return _shown(await self._store.change(request.id, _readable(), replace, replica))

    async def score_run(self, request: rpc.ScoreRunRequest) -> Run:
        default, *others = (model.name for model in await self._judge.models())

        def reopen(run: Run) -> None:
            if run.error.stage != STAGE_JUDGE:
                raise Conflict(f"{_status(run)} Only one that the judge failed on is scored again.")
            run.status = run_pb2.RUN_STATUS_QUEUED
            run.judge_model = run.judge_model if run.judge_model in others else default
            run.ClearField("error")
            run.ClearField("end_time")

        async with self._dispatcher.owing() as replica:
            await self._store.change(request.id, _readable(), reopen, replica)
        return await self._read(request.id, request.wait)

    async def cancel_run(self, request: rpc.CancelRunRequest) -> Run:
        caller = current_call().caller

        def cancel(run: Run) -> None:
            # Whoever can read an assessment is its person or a manager.
            is_theirs = (
                caller.name == run.created_by or run.target_kind == run_pb2.TARGET_KIND_HUMAN_REP
            )
            if not (is_theirs or MANAGE_RUNS in caller.scopes):
                raise Forbidden("Only a manager may cancel a run that another person created.")
            _stop(run)
            if run.status != run_pb2.RUN_STATUS_CANCELLED:
                raise Conflict(f"{_status(run)} It is too late to cancel it.")

        return _shown(await self._store.change(request.id, _readable(), cancel))

    async def delete_run(self, request: rpc.DeleteRunRequest) -> Empty:
        # The row goes last, so that a delete that breaks off can be sent again.
        record = await self._store.change(request.id, _readable(), _stop)
        if record.run.mode == run_pb2.RUN_MODE_VOICE:
            await self._recordings.remove(request.id)
        await self._store.delete(request.id)
        return Empty()

    async def get_run_audio(self, request: rpc.GetRunAudioRequest) -> AsyncIterator[HttpBody]:
        run = (await self._store.get(request.id, _readable())).run
        if not run.has_audio:
            raise NotFound("This run has no recording. A voice run has one once its call is over.")
        async with aclosing(self._recordings.read(run.id, run.starts)) as pieces:
            async for piece in pieces:
                yield HttpBody(content_type="audio/wav", data=piece)

    async def list_assessments(
        self, request: rpc.ListAssessmentsRequest
    ) -> rpc.ListAssessmentsResponse:
        where = _readable(person=request.person, scenario_id=request.scenario_id)
        table = await assessments.tabulate(self._store, where)
        return rpc.ListAssessmentsResponse(assessments=table)

    async def export_assessments(self, request: rpc.ListAssessmentsRequest) -> HttpBody:
        lines = assessments.as_csv((await self.list_assessments(request)).assessments)
        return HttpBody(content_type="text/csv; charset=utf-8", data="".join(lines).encode())

    async def _read(self, run_id: str, wait: bool = False) -> Run:
        if wait:
            async for _ in self._store.follow(run_id, _readable()):
                pass
        return _shown(await self._store.get(run_id, _readable()))


def _readable(**filters: str | int) -> Condition:
    """The runs that the caller may know of, narrowed by each filter that is not empty."""
    caller = current_call().caller
    conditions = [runs.c.workspace == caller.workspace]
    if MANAGE_RUNS not in caller.scopes:
        conditions.append(runs.c.person.is_(None) | (runs.c.person == caller.name))
    return sa.and_(*conditions, *(runs.c[name] == want for name, want in filters.items() if want))


def _shown(record: Record) -> Run:
    record.run.scenario.CopyFrom(without_hidden(record.scenario))
    return record.run


def _stop(run: Run) -> None:
    if run.status in lifecycle.UNFINISHED:
        lifecycle.end(run, run_pb2.RUN_STATUS_CANCELLED)


def _status(run: Run) -> str:
    return f"This run's status is {enum_name(RunStatus, run.status)}."
