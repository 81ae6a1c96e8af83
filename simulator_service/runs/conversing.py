"""A run's first step: its conversation."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import structlog

from service_kit import usage
from simulator_service.agents.text_agent import TextAgent
from simulator_service.conversation import Conversation, Customer, OnEntry
from simulator_service.runs import lifecycle
from simulator_service.runs.job import Edit, Job, presentable
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.patience import patiently
from simulator_service.runs.recordings import Recordings
from simulator_service.runs.redaction import Redactor
from sparring.contract.errors import NotFound, SparringError, Unavailable
from sparring.v1.conversation_pb2 import STAGE_AGENT, STOP_REASON_ERROR
from sparring.v1.run_pb2 import Run

if TYPE_CHECKING:
    from simulator_service.voice.call import Call

log = structlog.get_logger()

_MOST_STARTS = 10  # A run that kills its process must not do so for ever.
_RECORDING_PATIENCE_SECONDS = 60


class Conversing:
    def __init__(self, lineup: Lineup, recordings: Recordings, most_seconds: float) -> None:
        self._lineup = lineup
        self._recordings = recordings
        self._most_seconds = most_seconds

    async def __call__(self, job: Job) -> None:
        if job.record.run.stop_reason:
            return
        if job.record.run.starts >= _MOST_STARTS:
            raise lifecycle.Interrupted(f"The run was cut short {_MOST_STARTS} times.")
        await job.save(lifecycle.begin)
        record, replay, redact = job.record, job.replay(), Redactor(job.record.scenario)
        conversation = Conversation(stage=STAGE_AGENT)
        agent: TextAgent | Call | None = None
        failure: SparringError | None = None

        def progress(run: Run) -> None:
            lifecycle.set_transcript(run, redact(conversation.transcript))
            run.usage.CopyFrom(spent)
            run.replayed = bool(replay and replay.copied)

        async def show(_entry: object) -> None:
            with suppress(Unavailable):  # The last write has it all, and waits for the database.
                await job.change(progress)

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
                failure = presentable(error)
        if agent is None or isinstance(agent, TextAgent):
            await job.save(finish)
        else:
            # Cancelled halfway, this would leave a file behind.
            await asyncio.shield(self._save_call(job, agent, finish))

    async def _play(
        self,
        conversation: Conversation,
        customer: Customer,
        agent: "TextAgent | Call",
        agent_opens: bool,
        on_entry: OnEntry,
    ) -> None:
        seconds = self._most_seconds
        try:
            async with asyncio.timeout(seconds):
                if isinstance(agent, TextAgent):
                    await conversation.play(customer, agent, agent_opens, on_entry)
                else:
                    await agent.play(conversation, customer, agent_opens, on_entry)
        except TimeoutError:
            raise lifecycle.OutOfTime(f"The conversation ran past its {seconds:g} s.") from None

    async def _save_call(self, job: Job, call: "Call", finish: Edit) -> None:
        run_id, start = job.record.run.id, job.record.run.starts
        heard = Run(voice_turns=call.voice_turns())
        if wav := await asyncio.to_thread(call.wav):
            try:
                save = partial(self._recordings.save, run_id, start, wav)
                await patiently(save, _RECORDING_PATIENCE_SECONDS)
                heard.has_audio = True
            except Unavailable:
                log.exception("a recording could not be stored")

        def edit(run: Run) -> None:
            finish(run)
            run.ClearField("voice_turns")
            run.MergeFrom(heard)

        try:
            await job.save(edit)
        except NotFound:
            await self._recordings.remove(run_id, start)
