"""CPU for ten times the usual job, as a multiple of the usual job's. Linear is 10."""

import json
import resource
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import tables
from benchmarks.bulk import RUBRIC, transcript
from benchmarks.ours import Sparring
from benchmarks.peers.work import Work
from benchmarks.stage import Stage
from sparring.contract.from_json import from_dict
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.run_service_pb2 import CreateRunRequest, ListRunsRequest
from sparring.v1.run_service_pb2_grpc import RunServiceStub

# The system counts CPU in hundredths of a second, so a quick job is repeated.
_REPEATS = 100

Job = Callable[[], object]


def tenfold(stage: Stage, ours: Sparring) -> None:
    headers = ("Size of", "Usual", "CPU s", "CPU s at ten times", "Ratio")
    tables.begin("Ten times the usual job", *headers)
    jobs: dict[str, tuple[Callable[[int], Job], int]] = {
        "Entries in a transcript, scored 100 times": (partial(_transcript, ours), 100),
        "Scenarios in a batch": (lambda size: partial(ours.play, stage.set_for(Work(size))), 100),
        "Files in a folder": (partial(_folder, ours), 100),
        "Runs in the table, listed 100 times": (partial(_run_table, ours), 200),
    }
    for name, (prepare, usual) in jobs.items():
        stage.set_for(Work(0))
        small, large = (_cpu(ours, prepare(size)) for size in (usual, 10 * usual))
        tables.row(name, usual, small, large, large / small)


def _cpu(ours: Sparring, job: Job) -> float:
    def so_far() -> float:
        return ours.cpu() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = so_far()
    job()
    return so_far() - before


def _transcript(ours: Sparring, entries: int) -> Job:
    long = (transcript(0) * entries)[:entries]
    request = from_dict({"transcript": long, "rubric": RUBRIC}, ScoreRequest)
    return lambda: [ours.client.score(request) for _ in range(_REPEATS)]


def _folder(ours: Sparring, files: int) -> Job:
    folder = Path(tempfile.mkdtemp(dir=ours.stack.home))
    for number in range(files):
        (folder / f"{number}.json").write_text(json.dumps(transcript(number)))
    rubric = ours.stack.home / "rubric.json"
    rubric.write_text(json.dumps(RUBRIC))
    return lambda: ours.stack.cli(
        "score", folder, "--rubric", rubric, "--json", key=ours.key, check=True
    )


def _run_table(ours: Sparring, runs: int) -> Job:
    stub = RunServiceStub(ours.stack.client().channel)
    for number in range(runs):
        assessment = {"target_kind": "human_rep", "target_id": f"trainee {number}", "mode": "text"}
        stub.CreateRun(
            from_dict({"scenario_id": "duplicate-charge", **assessment}, CreateRunRequest)
        )
    return lambda: [stub.ListRuns(ListRunsRequest()) for _ in range(_REPEATS)]
