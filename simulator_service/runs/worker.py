"""A run's two steps: converse, then score. Each does nothing if it is not the run's next."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import TYPE_CHECKING

import structlog

from service_kit import context, usage
from simulator_service.agents.text_agent import TextAgent
from simulator_service.conversation import Conversation, Customer, OnEntry
from simulator_service.judge import Judge
from simulator_service.runs import lifecycle
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.patience import patiently
from simulator_service.runs.recordings import Recordings
from simulator_service.runs.redaction import Redactor
from simulator_service.runs.replay import Replay
from simulator_service.runs.settings import RunSettings
from simulator_service.runs.store import Attempt, Record, RunStore
from simulator_service.scenarios.disclosure import score_request
from sparring.contract.errors import NotFound, SparringError, Unavailable
from sparring.v1.conversation_pb2 import (
    STAGE_AGENT,
    STAGE_JUDGE,
    STAGE_UNSPECIFIED,
    STOP_REASON_ERROR,
)
from sparring.v1.run_pb2 import Run
from sparring.v1.workspace_service_pb2 import Caller

if TYPE_CHECKING:
    from simulator_service.voice.call import Call

log = structlog.get_logger()

_MOST_STARTS = 10  # A run that kills its process must not do so for ever.
_RECORDING_PATIENCE_SECONDS = 60

Step = Callable[[Attempt, Record], Awaitable[None]]


class Worker:
    """Every write names its attempt. Once that is superseded, the run is not found."""

    def __init__(
        self,
        settings: RunSettings,
        store: RunStore,
        lineup: Lineup,
        judge: Judge,
        recordings: Recordings,
        meter: usage.Meter,
    ) -> None:
        self._settings = settings
        self._store = store
        self._lineup = lineup
        self._judge = judge
        self._recordings = recordings
        self._meter = meter
        self._tasks: dict[Attempt, asyncio.Task[None]] = {}
        self._closed = False

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    async def converse(self, attempt: Attempt) -> None:
        await self._supervise(attempt, self._converse)

    async def score(self, attempt: Attempt) -> None:
        await self._supervise(attempt, self._score)

    async def stop_superseded(self) -> None:
        """Hang up on the models and agents of runs that were cancelled, deleted or taken over."""
        if tasks := dict(self._tasks):
            for attempt in tasks.keys() - await self._store.current(tasks):
                if not tasks[attempt].cancelling():
                    tasks[attempt].cancel()

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _supervise(self, attempt: Attempt, step: Step) -> None:
        if not self._closed:
            task = asyncio.create_task(self._perform(attempt, step), context=Context())
            self._tasks[attempt] = task
            await asyncio.wait([task])
            del self._tasks[attempt]

    async def _perform(self, attempt: Attempt, step: Step) -> None:
        with suppress(NotFound):
            record = await patiently(lambda: self._store.get(attempt.run_id, attempt.holds))
            call = context.Call(attempt.run_id, "run", Caller(workspace=record.workspace))
            with context.within(call), usage.metered(self._meter):
                try:
                    await step(attempt, record)
                except NotFound:
                    raise
                except Exception as error:
                    failure = _presentable(error)
                    await self._save(
                        attempt, partial(lifecycle.fail, stage=STAGE_UNSPECIFIED, error=failure)
                    )

    async def _converse(self, attempt: Attempt, record: Record) -> None:
        if record.run.stop_reason:
            return
        if record.run.starts >= _MOST_STARTS:
            raise lifecycle.Interrupted(f"The run was cut short {_MOST_STARTS} times.")
        record = await self._save(attempt, lifecycle.begin)
        replay, redact = self._replay(attempt, record), Redactor(record.scenario)
        conversation = Conversation(stage=STAGE_AGENT)
        agent: TextAgent | Call | None = None
        failure: SparringError | None = None

        def progress(run: Run) -> None:
            lifecycle.set_transcript(run, redact(conversation.transcript))
            run.usage.CopyFrom(spent)
            run.replayed = bool(replay and replay.copied)

        async def show(_entry: object) -> None:
            with suppress(Unavailable):  # The last write has it all, and waits for the database.
                await self._store.change(attempt.run_id, attempt.holds, progress)

        def finish(run: Run) -> None:
            progress(run)
            run.tool_calls_visible = bool(agent and agent.tool_calls_visible)
            run.stop_reason = STOP_REASON_ERROR if failure else conversation.stop_reason
            if failure:
                lifecycle.fail(run, conversation.stage, failure)

        with usage.tally() as spent:
            usage.add(spent, record.run.usage)
            try:
                agent = await self._lineup.agent(record, replay)
                customer = self._lineup.customer(record, replay)
                await self._play(conversation, customer, agent, record.run.agent_opens, show)
            except Exception as error:
                failure = _presentable(error)
        if agent is None or isinstance(agent, TextAgent):
            await self._save(attempt, finish)
        else:
            # Cancelled halfway, this would leave a file behind.
            await asyncio.shield(self._save_call(attempt, record.run.starts, agent, finish))

    async def _play(
        self,
        conversation: Conversation,
        customer: Customer,
        agent: "TextAgent | Call",
        agent_opens: bool,
        on_entry: OnEntry,
    ) -> None:
        seconds = self._settings.run_seconds
        try:
            async with asyncio.timeout(seconds):
                if isinstance(agent, TextAgent):
                    await conversation.play(customer, agent, agent_opens, on_entry)
                else:
                    await agent.play(conversation, customer, agent_opens, on_entry)
        except TimeoutError:
            raise lifecycle.OutOfTime(f"The conversation ran past its {seconds:g} s.") from None

    async def _save_call(
        self, attempt: Attempt, name: int, call: "Call", finish: Callable[[Run], None]
    ) -> None:
        heard = Run(voice_turns=call.voice_turns())
        if wav := await asyncio.to_thread(call.wav):
            try:
                save = partial(self._recordings.save, attempt.run_id, name, wav)
                await patiently(save, _RECORDING_PATIENCE_SECONDS)
                heard.has_audio = True
            except Unavailable:
                log.exception("a recording could not be stored")

        def edit(run: Run) -> None:
            finish(run)
            run.ClearField("voice_turns")
            run.MergeFrom(heard)

        try:
            await self._save(attempt, edit)
        except NotFound:
            await self._recordings.remove(attempt.run_id, name)

    async def _score(self, attempt: Attempt, record: Record) -> None:
        run = record.run
        if not run.stop_reason:
            return
        # Whoever may read the run reads the judge's words, so it is told nothing still hidden.
        request = score_request(record.scenario, run.transcript, own=False)
        request.judge_model, request.tool_calls_visible = run.judge_model, run.tool_calls_visible
        ask = partial(
            patiently, partial(self._judge.score, request), self._settings.judge_patience_seconds
        )
        replay = self._replay(attempt, record)
        try:
            score = await (replay.score(request, ask) if replay else ask())
        except SparringError as error:
            await self._save(attempt, partial(lifecycle.fail, stage=STAGE_JUDGE, error=error))
            return
        usage.add(run.usage, score.usage)

        def finish(stored: Run) -> None:
            stored.usage.CopyFrom(run.usage)
            stored.replayed |= bool(replay and replay.copied)
            lifecycle.complete(stored, score)

        await self._save(attempt, finish)

    def _replay(self, attempt: Attempt, record: Record) -> Replay | None:
        return Replay(self._store, attempt, record) if record.run.HasField("seed") else None

    async def _save(self, attempt: Attempt, edit: Callable[[Run], None]) -> Record:
        record = await patiently(lambda: self._store.change(attempt.run_id, attempt.holds, edit))
        if record.run.status not in lifecycle.UNFINISHED:
            log.info("run", workspace=record.workspace, outcome=record.run.error.reason or "OK")
        return record


def _presentable(error: Exception) -> SparringError:
    if isinstance(error, SparringError):
        return error
    log.error("unexpected error", exc_info=error)
    return SparringError("Something went wrong. The log has it under the run's id.")
