"""Bulk scoring and listing at scale, on the fake model: this measures overhead, never quality.

python -m benchmarks.bulk score [--record] [--transcripts 1000 10000]
python -m benchmarks.bulk list [--records 100000] [--postgres]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import psutil
import sqlalchemy as sa

from fake_model import FakeModel
from judge_service.calls.store import call_row, other_rows
from judge_service.calls.tables import calls, open_call_store
from service_kit.settings import StoreSettings
from sparring.client import connect
from sparring.contract.from_json import from_dict
from sparring.v1 import call_service_pb2 as pb
from sparring.v1.call_pb2 import Call
from sparring.v1.call_service_pb2_grpc import CallServiceStub
from sparring.v1.score_pb2 import VERDICT_FAIL, VERDICT_PASS

RUBRIC = [f"The agent takes step {number} of the procedure." for number in range(1, 6)]
BATCH = 5000
START = datetime(2026, 1, 1, tzinfo=UTC)


def transcript(number: int) -> list[dict[str, str]]:
    line = "Here is one more ordinary sentence about order {}, as long as most lines in a call."
    roles = ("customer", "agent") * 10
    return [{"role": role, "content": line.format(number)} for role in roles]


def measure_scoring(model: FakeModel, count: int, record: bool) -> None:
    """The whole command, with its own judge, writing JSON Lines, CSV and HTML."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "rubric.json").write_text(json.dumps({"rubric": RUBRIC}))
        with Path(scratch, "calls.jsonl").open("w") as file:
            for number in range(count):
                print(json.dumps({"id": number, "transcript": transcript(number)}), file=file)
        arguments = "score calls.jsonl --rubric rubric.json --json --csv out.csv --html out.html"
        command = [sys.executable, "-m", "sparring.cli", *arguments.split(), *["--record"] * record]
        environment = os.environ | model.environment | {"SPARRING_HOME": scratch}
        seen: dict[str, tuple[float, float]] = {}
        with Path(scratch, "out.jsonl").open("w+") as out:
            job = psutil.Popen(
                command, cwd=scratch, env=environment, stdout=out, stderr=subprocess.DEVNULL
            )
            while job.poll() is None:
                with suppress(psutil.Error):
                    for name, each in zip(("cli", "judge"), [job, *job.children()], strict=False):
                        peak = max(seen.get(name, (0, 0))[0], each.memory_info().rss / 2**20)
                        seen[name] = peak, sum(each.cpu_times()[:2])
                time.sleep(0.1)
            out.seek(0)
            scored = sum("overallScore" in line for line in out)
    if (job.returncode, scored) != (0, count):
        sys.exit(f"Scored {scored} of {count}, with exit code {job.returncode}.")
    figures = (f"{name} {peak:.0f} MB, {cpu:.1f} CPU s" for name, (peak, cpu) in seen.items())
    print(f"{count:>7,} transcripts: {'; '.join(figures)}", flush=True)


def fill(settings: StoreSettings, pattern: Call, count: int) -> None:
    """Copies of one real record, spread over a year, 200 agents and 10 teams."""
    with closing(open_call_store(settings)) as database:
        for first in range(0, count, BATCH):
            batch: dict[sa.Table, list[dict[str, Any]]] = defaultdict(list)
            for number in range(first, min(first + BATCH, count)):
                call = Call(scorings=pattern.scorings, transcript=pattern.transcript)
                call.id, call.agent = f"call-{number}", f"agent-{number % 200}"
                call.labels.update(team=f"team-{number % 10}", ticket=str(number))
                call.started_at.FromDatetime(START + timedelta(days=365) * number / count)
                call.scorings[0].original.verdict = VERDICT_PASS if number % 97 else VERDICT_FAIL
                key = number + 2  # The real record has the first.
                batch[calls].append({"key": key, **call_row("default", call)})
                for table, rows in other_rows("default", key, call).items():
                    batch[table] += rows
            with database.transaction() as connection:
                for table, rows in batch.items():
                    connection.execute(table.insert(), rows)
        if not database.is_sqlite:
            with database.transaction() as connection:
                connection.exec_driver_sql("ANALYZE")  # Autovacuum would, within a minute.


def measure_listing(model: FakeModel, count: int, on_postgres: bool) -> None:
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        url: Any = None
        if on_postgres:
            from tests.support.servers import postgres

            url = stack.enter_context(postgres())
        where = {"SPARRING_HOME": home, "SPARRING_DATABASE_URL": url or ""}
        client = stack.enter_context(
            connect(judge_only=True, environment=model.environment | where)
        )
        stub = CallServiceStub(client.channel)
        grading = {"transcript": transcript(0), "rubric": RUBRIC}
        first = from_dict({"call_id": "first", "score_request": grading}, pb.ScoreCallRequest)
        fill(StoreSettings(home=Path(home), database_url=url), stub.ScoreCall(first), count)

        late = from_dict({"before": "2026-02-01T00:00:00Z"}, pb.ListCallsRequest)
        lists: dict[str, dict[str, Any]] = {
            "first page": {},
            "a late page": {"page_token": stub.ListCalls(late).next_page_token},
            "one agent": {"agent": "agent-7"},
            "a common label": {"labels": {"team": "team-7"}},
            "a unique label": {"labels": {"ticket": "7"}},
            "both labels": {"labels": {"team": "team-7", "ticket": "7"}},
            "a rare verdict": {"verdict": "fail"},
            "agent, label and verdict": {
                "agent": "agent-7",
                "labels": {"team": "team-7"},
                "verdict": "fail",
            },
            "no match": {"review_state": "appealed"},
        }
        for name, filters in lists.items():
            _time(f"list, {name}", partial(stub.ListCalls, from_dict(filters, pb.ListCallsRequest)))
        reports = {name: lists[name] for name in ("one agent", "a common label")}
        reports |= {"a month": {"since": "2026-12-01T00:00:00Z"}, "everything": {}}
        for name, filters in reports.items():
            request = from_dict(filters, pb.GetAgentReportRequest)
            _time(f"report, {name}", partial(stub.GetAgentReport, request))
        doomed = (pb.DeleteCallRequest(call_id=f"call-{number}") for number in range(count))
        _time("delete", lambda: stub.DeleteCall(next(doomed)))


def _time(name: str, call: Callable[[], object]) -> None:
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    print(f"{name:<32} {statistics.median(seconds) * 1000:8.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("score", "list"))
    parser.add_argument("--transcripts", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--record", action="store_true")
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("SPARRING_", "JUDGE_"))]:
        del os.environ[name]  # Never a real service, database or provider.
    with FakeModel(remembers=False) as model:
        if options.what == "list":
            measure_listing(model, options.records, options.postgres)
        else:
            for count in options.transcripts:
                measure_scoring(model, count, options.record)


if __name__ == "__main__":
    main()
