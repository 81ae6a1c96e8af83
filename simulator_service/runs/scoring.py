"""A run's second step: its Score."""

from functools import partial

from service_kit import usage
from simulator_service.judge import Judge
from simulator_service.runs import lifecycle
from simulator_service.runs.job import Job
from simulator_service.runs.patience import patiently
from simulator_service.scenarios.disclosure import score_request
from sparring.contract.errors import SparringError
from sparring.v1.conversation_pb2 import STAGE_JUDGE
from sparring.v1.run_pb2 import Run


class Scoring:
    def __init__(self, judge: Judge, patience_seconds: float) -> None:
        self._judge = judge
        self._patience_seconds = patience_seconds

    async def __call__(self, job: Job) -> None:
        run = job.record.run
        if not run.stop_reason:
            return
        # Whoever may read the run reads the judge's words, so it is told nothing still hidden.
        request = score_request(job.record.scenario, run.transcript, own=False)
        request.judge_model, request.tool_calls_visible = run.judge_model, run.tool_calls_visible
        ask = partial(patiently, partial(self._judge.score, request), self._patience_seconds)
        replay = job.replay()
        try:
            score = await (replay.score(request, ask) if replay else ask())
        except SparringError as error:
            await job.fail(STAGE_JUDGE, error)
            return
        usage.add(run.usage, score.usage)

        def finish(stored: Run) -> None:
            stored.usage.CopyFrom(run.usage)
            stored.replayed |= bool(replay and replay.copied)
            lifecycle.complete(stored, score)

        await job.save(finish)
