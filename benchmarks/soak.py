"""Keeps 1,000 conversations in flight, and prints the services' memory each minute."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.ours import Sparring, serving
from benchmarks.peers.work import Work
from benchmarks.stage import open_stage

_BATCHES, _EACH = 10, 100
# Slow enough for two cores to keep up, so that all the conversations really are waiting on a model.
_CALL_SECONDS = 3


def _keep_playing(ours: Sparring, work: Work, until: float) -> int:
    played = 0
    while time.monotonic() < until:
        ours.play(work)
        played += work.conversations
    return played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes = parser.parse_args().minutes
    with open_stage() as stage, serving(stage) as ours, ThreadPoolExecutor(_BATCHES) as pool:
        work, until = stage.set_for(Work(_EACH), _CALL_SECONDS), time.monotonic() + 60 * minutes
        batches = [pool.submit(_keep_playing, ours, work, until) for _ in range(_BATCHES)]
        for minute in range(1, minutes + 1):
            samples = []
            for _ in range(60):
                time.sleep(1)
                samples.append(ours.megabytes())
            print(f"minute {minute}: at most {max(samples):.0f} MB", flush=True)
        print(f"{sum(batch.result() for batch in batches):,} conversations, all passed")


if __name__ == "__main__":
    main()
