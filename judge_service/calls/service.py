"""`CallService`."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from copy import deepcopy
from datetime import timedelta

from google.protobuf import timestamp

from judge_service.calls import listing, recording, reports, retention, standing
from judge_service.calls.claims import claimed
from judge_service.calls.settings import CallSettings
from judge_service.calls.store import Store, existing
from judge_service.calls.tables import open_call_store
from judge_service.scoring.scorer import Scorer
from service_kit.context import current_call
from service_kit.masking import mask
from service_kit.serving.endpoint import Service
from service_kit.storage.database import Database
from sparring.contract.errors import Conflict
from sparring.v1 import call_service_pb2
from sparring.v1.call_pb2 import Call, Review, Scoring
from sparring.v1.call_report_pb2 import AgentReport
from sparring.v1.call_service_pb2 import (
    DeleteCallRequest,
    DeleteCallResponse,
    GetAgentReportRequest,
    GetCallRequest,
    ListCallsRequest,
    ListCallsResponse,
    RescoreCallRequest,
    ReviewCallRequest,
    ScoreCallRequest,
)
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.usage_pb2 import Usage

MAX_SCORINGS = 50
MAX_REVIEWS = 200


class CallService:
    def __init__(self, scorer: Scorer, database: Database) -> None:
        self._scorer = scorer
        self._database = database
        self._store = Store(database)

    async def score_call(self, request: ScoreCallRequest) -> Call:
        sent = recording.new_call(request)

        def same_call(stored: Call | None) -> Call:
            if stored is None:
                return sent
            recording.check_same(stored, sent)
            return stored

        async with claimed(self._database, _workspace(), sent.id):
            call = same_call(await self._store.find(_workspace(), sent.id))
            digest = self._digest(request.score_request)
            # A late retry must not undo a rescore, so an earlier scoring stays where it is.
            if number := recording.scored_as(call, digest):
                return _reused(call, number)
            scoring = await self._judge(call, request.score_request, digest)
            return await self._add(call.id, scoring, same_call)

    async def rescore_call(self, request: RescoreCallRequest) -> Call:
        async with claimed(self._database, _workspace(), request.call_id):
            call = existing(await self._store.find(_workspace(), request.call_id), request.call_id)
            asked = recording.rescore_request(call, request.score_request)
            digest = self._digest(asked)
            if recording.scored_as(call, digest) == len(call.scorings):
                return _reused(call, len(call.scorings))
            scoring = await self._judge(call, asked, digest)
            return await self._add(call.id, scoring, lambda stored: existing(stored, call.id))

    async def review_call(self, request: ReviewCallRequest) -> Call:
        review = Review(
            action=request.action,
            reviewer=current_call().caller.name,
            created_at=timestamp.from_current_time(),
            note=mask(request.note),
            overrides=request.overrides,
            objective_met=request.objective_met if request.HasField("objective_met") else None,
        )

        def add(stored: Call | None) -> Call:
            call = existing(stored, request.call_id)
            if len(call.reviews) >= MAX_REVIEWS:
                raise Conflict(f"A call can have at most {MAX_REVIEWS} reviews.")
            review.scoring = request.scoring or len(call.scorings)
            standing.add_review(call, review)
            return call

        call = await self._store.change(_workspace(), request.call_id, add)
        return standing.showing(call, review.scoring)

    async def delete_call(self, request: DeleteCallRequest) -> DeleteCallResponse:
        # A scoring that is under way ends first, or it would store the call again.
        async with claimed(self._database, _workspace(), request.call_id):
            await self._store.delete(_workspace(), request.call_id)
        return DeleteCallResponse()

    async def get_call(self, request: GetCallRequest) -> Call:
        stored = await self._store.find(_workspace(), request.call_id)
        return standing.showing(existing(stored, request.call_id))

    async def list_calls(self, request: ListCallsRequest) -> ListCallsResponse:
        return await self._database.read(lambda reader: listing.page(reader, _workspace(), request))

    async def get_agent_report(self, request: GetAgentReportRequest) -> AgentReport:
        return await self._database.read(
            lambda reader: reports.report(reader, _workspace(), request)
        )

    def _digest(self, request: ScoreRequest) -> str:
        return recording.request_digest(request, self._scorer.examiner(request.judge_model))

    async def _judge(self, call: Call, request: ScoreRequest, digest: str) -> Scoring:
        """Going back to earlier terms copies their score, at no cost."""
        if len(call.scorings) >= MAX_SCORINGS:
            raise Conflict(f"A call can have at most {MAX_SCORINGS} scorings.")
        if number := recording.scored_as(call, digest):
            score = deepcopy(call.scorings[number - 1].original)
            score.usage.CopyFrom(Usage(cost_cents=0))
        else:
            score = await self._scorer.score(request)
        return Scoring(
            original=score,
            created_at=timestamp.from_current_time(),
            hidden_context=mask(request.hidden_context),
            request_digest=digest,
        )

    async def _add(
        self, call_id: str, scoring: Scoring, current: Callable[[Call | None], Call]
    ) -> Call:
        """`current` picks the record to add to, as a review may come in while the judge works."""

        def add(stored: Call | None) -> Call:
            call = current(stored)
            for field in ("created_at", "started_at"):
                if not call.HasField(field):
                    getattr(call, field).CopyFrom(scoring.created_at)
            standing.add_scoring(call, scoring)
            return call

        return standing.showing(await self._store.change(_workspace(), call_id, add))


@asynccontextmanager
async def call_service(settings: CallSettings, scorer: Scorer) -> AsyncIterator[Service]:
    with closing(open_call_store(settings)) as database:
        days = settings.call_retention_days
        erasing = (
            asyncio.create_task(retention.keep_for(database, timedelta(days))) if days else None
        )
        try:
            yield Service.of(call_service_pb2, CallService(scorer, database))
        finally:
            if erasing:
                erasing.cancel()


def _reused(call: Call, number: int) -> Call:
    call.reused = True
    return standing.showing(call, number)


def _workspace() -> str:
    return current_call().caller.workspace
