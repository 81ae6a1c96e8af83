"""The changes that a `Run` goes through, apart from where it is stored."""

import secrets
import time
from collections.abc import Iterable

from service_kit.masking import mask
from sparring.contract.errors import SparringError
from sparring.v1 import run_pb2
from sparring.v1.conversation_pb2 import Stage, StageError
from sparring.v1.run_pb2 import Run, RunStatus
from sparring.v1.score_pb2 import Score
from sparring.v1.transcript_pb2 import Entry

ID_PREFIX = "run_"
UNFINISHED = (run_pb2.RUN_STATUS_QUEUED, run_pb2.RUN_STATUS_RUNNING)


def new_id() -> str:
    return f"{ID_PREFIX}{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"


def begin(run: Run) -> None:
    """Start the conversation afresh."""
    run.status = run_pb2.RUN_STATUS_RUNNING
    run.starts += 1
    run.start_time.GetCurrentTime()
    run.replayed = False
    del run.transcript[:]


def set_transcript(run: Run, entries: Iterable[Entry]) -> None:
    del run.transcript[:]
    run.transcript.extend(entries)


def end(run: Run, status: RunStatus.ValueType) -> None:
    run.status = status
    run.end_time.GetCurrentTime()


def complete(run: Run, score: Score) -> None:
    run.score.CopyFrom(score)
    run.verdict = score.verdict
    end(run, run_pb2.RUN_STATUS_COMPLETED)


class OutOfTime(SparringError):
    reason = "TIMEOUT"


class Interrupted(SparringError):
    reason = "INTERRUPTED"


def fail(run: Run, stage: Stage.ValueType, error: SparringError) -> None:
    # A provider's error may quote the request.
    run.error.CopyFrom(StageError(stage=stage, reason=error.reason, message=mask(error.message)))
    timed_out = isinstance(error, OutOfTime)
    end(run, run_pb2.RUN_STATUS_TIMEOUT if timed_out else run_pb2.RUN_STATUS_FAILED)


def summary(run: Run) -> Run:
    """As a list shows it."""
    short = Run()
    short.CopyFrom(run)
    for field in ("agent_prompt", "transcript", "voice_turns"):
        short.ClearField(field)
    if run.HasField("score"):
        kept = ("overall_score", "verdict", "fingerprint")
        short.score.CopyFrom(Score(**{field: getattr(run.score, field) for field in kept}))
    return short
