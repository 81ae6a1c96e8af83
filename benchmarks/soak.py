"""Keeps 1,000 conversations in flight, and prints the services' memory each minute."""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import tables
from benchmarks.ours import Sparring, serving
from benchmarks.peers.work import Work
from benchmarks.stage import open_stage

_BATCHES, _EACH = 10, 100
# Slow enough for two cores to keep up, so that all the conversations really are waiting on a model.
_CALL_SECONDS = 3
_LIBRARIES = (
    "aiohttp, alembic.command, anthropic, genai_prices.data, grpc, limits, protovalidate, "
    "pydantic_settings, sqlalchemy, structlog, uvloop"
)


def _keep_playing(ours: Sparring, work: Work, until: float) -> int:
    played = 0
    while time.monotonic() < until:
        ours.play(work)
        played += work.conversations
    return played


def _megabytes(ours: Sparring) -> tuple[int, int]:
    """Resident, which counts a library that both have loaded twice, and then theirs alone."""
    memory = [process.memory_full_info() for process in ours.processes]
    resident, private = sum(each.rss for each in memory), sum(each.uss for each in memory)
    return round(resident / 1e6), round(private / 1e6)


def _libraries_alone() -> int:
    """Two processes that import what a service cannot do without, and do nothing."""
    script = f"import {_LIBRARIES}, psutil; print(psutil.Process().memory_info().rss)"
    return round(2 * int(subprocess.check_output([sys.executable, "-c", script])) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    tables.begin("Both services' memory, at its highest", "When", "Resident, MB", "Private, MB")
    tables.row("Their libraries alone", _libraries_alone(), "")
    with open_stage() as stage, serving(stage) as ours, ThreadPoolExecutor(_BATCHES) as pool:
        ours.play(stage.set_for(Work(1)))
        tables.row("Idle", *_megabytes(ours))
        work, until = stage.set_for(Work(_EACH), _CALL_SECONDS), time.monotonic() + 60 * minutes
        batches = [pool.submit(_keep_playing, ours, work, until) for _ in range(_BATCHES)]
        for minute in range(1, minutes + 1):
            samples = []
            for _ in range(60):
                time.sleep(1)
                samples.append(_megabytes(ours))
            tables.row(f"Minute {minute}", *max(samples))
        print(f"\n{sum(batch.result() for batch in batches):,} conversations, all passed")


if __name__ == "__main__":
    main()
