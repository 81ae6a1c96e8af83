"""One rubric and one judge, applied to conversations."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from sparring.client import AsyncClient, connect_async
from sparring.client.recordings import transcribe
from sparring.contract.documents import load
from sparring.contract.errors import Invalid, SparringError, quoted
from sparring.contract.from_json import from_dict
from sparring.contract.validation import validate
from sparring.qa.journal import Journal, open_journal
from sparring.qa.retries import FATAL, patiently
from sparring.qa.sources import Found, Recording
from sparring.readers import Conversation, Source, Unreadable
from sparring.v1.call_service_pb2 import ScoreCallRequest
from sparring.v1.call_service_pb2_grpc import CallServiceStub
from sparring.v1.judge_service_pb2 import JudgeModel, ListJudgeModelsRequest, ScoreRequest
from sparring.v1.judge_service_pb2_grpc import JudgeServiceStub
from sparring.v1.rubric_pb2 import RubricFile
from sparring.v1.score_pb2 import Score

_CONCURRENCY = 16
# The embedded judge takes one at a time. A second in its queue keeps it busy.
_EMBEDDED_CONCURRENCY = 2


@dataclass(frozen=True, slots=True)
class Scored:
    conversation: Conversation
    score: Score
    reused: bool = False
    """An earlier job paid for it."""


@dataclass(frozen=True, slots=True)
class Unscored:
    source: Source
    error: SparringError
    """Its message starts with the source."""
    id: str = ""

    @classmethod
    def of(cls, conversation: Conversation, error: SparringError) -> Self:
        placed = type(error)(f"{conversation.source}: {error.message}")
        return cls(conversation.source, placed, conversation.id)

    def as_dict(self) -> dict[str, object]:
        error = {"code": self.error.reason, "message": self.error.message}
        return {"id": self.id, "source": str(self.source), "error": error}


Result = Scored | Unscored


def load_grading(rubric: Path, threshold: float | None = None, model: str = "") -> ScoreRequest:
    """A valid request that lacks only its transcript."""
    file = load(rubric, RubricFile)
    request = ScoreRequest(
        rubric=file.rubric,
        objective=file.objective,
        policy=file.policy,
        threshold=threshold,
        judge_model=model,
    )
    validate(request)
    return request


@dataclass(frozen=True, slots=True)
class Job:
    client: AsyncClient
    grading: ScoreRequest
    model: JudgeModel
    journal: Journal
    _listening: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def concurrency(self) -> int:
        return _EMBEDDED_CONCURRENCY if self.model.embedded else _CONCURRENCY

    async def score(self, found: Found, run: int = 0) -> Result:
        """Each `run` of a conversation is judged afresh."""

        async def judge(conversation: Conversation) -> Scored:
            request = self._request(conversation)
            parts = (each.SerializeToString(deterministic=True) for each in (self.model, request))
            key = b"".join((ascii((conversation.id, run)).encode(), *parts))
            if score := self.journal.recall(key):
                return Scored(conversation, score, reused=True)
            score = await patiently(self.client.score, request)
            self.journal.keep(key, score)
            return Scored(conversation, score)

        return await self._attempt(judge, found)

    async def record(self, found: Found) -> Result:
        """Score it and store it as a call. The judge knows a repeat, so no journal is needed."""

        async def judge(conversation: Conversation) -> Scored:
            fields = {
                "call_id": conversation.id,
                "agent": conversation.agent_name,
                "labels": _call_labels(conversation),
                "started_at": conversation.started_at and conversation.started_at.isoformat(),
                "score_request": self._request(conversation),
            }
            request = from_dict(fields, ScoreCallRequest)
            call = await patiently(CallServiceStub(self.client.channel).ScoreCall, request)
            return Scored(conversation, call.score, call.reused)

        return await self._attempt(judge, found)

    async def _attempt(
        self, judge: Callable[[Conversation], Awaitable[Scored]], found: Found
    ) -> Result:
        if isinstance(found, Unreadable):
            return Unscored(found.source, found.error)
        try:
            return await judge(await self._heard(found) if isinstance(found, Recording) else found)
        except FATAL:
            raise
        except SparringError as error:
            return Unscored.of(found, error)

    async def _heard(self, recording: Recording) -> Conversation:
        listen = partial(transcribe, self.client.channel, recording.source.path)
        async with self._listening:
            return replace(recording, transcript=await patiently(listen, recording.agent_side))

    def _request(self, conversation: Conversation) -> ScoreRequest:
        """A row's own objective replaces the rubric's. Its id and labels never reach the judge."""
        own = ScoreRequest(
            transcript=conversation.transcript,
            objective=conversation.objective,
            hidden_context=conversation.hidden_context,
            tool_calls_visible=conversation.tool_calls_visible,
        )
        request = deepcopy(self.grading)
        request.MergeFrom(own)
        return request


@asynccontextmanager
async def start_job(
    grading: ScoreRequest, local: bool, recordings: bool = False
) -> AsyncIterator[Job]:
    """It fails before any spend if the judge could not score. Recordings need a simulator."""
    with open_journal() as journal:
        async with connect_async(local=local, judge_only=not recordings) as client:
            listed = await JudgeServiceStub(client.channel).ListJudgeModels(
                ListJudgeModelsRequest()
            )
            yield Job(client, grading, _chosen(grading.judge_model, listed.models), journal)


def _chosen(name: str, models: Sequence[JudgeModel]) -> JudgeModel:
    for model in models:
        if name in ("", model.name) or name.partition("/")[2] == model.name:
            return model
    offered = ", ".join(model.name for model in models)
    raise Invalid(f"The judge has no model {quoted(name)}. It has: {offered}.")


def _call_labels(conversation: Conversation) -> dict[str, str]:
    return {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in conversation.labels.items()
        if value is not None
    }
