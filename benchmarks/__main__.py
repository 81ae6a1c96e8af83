"""Sparring beside its peers, on the fake model. It measures overhead, never quality."""

import argparse
from collections.abc import Iterable
from statistics import median

from benchmarks import latency, scaling, side_by_side
from benchmarks.contenders import PEERS
from benchmarks.ours import from_cold, serving
from benchmarks.peers.work import Work
from benchmarks.side_by_side import Row
from benchmarks.stage import open_stage

_PARTS = ("batch", "tokens", "billing", "latency", "scaling", "throughput")


def table(title: str, headers: Row, rows: Iterable[Row]) -> None:
    print(f"\n{title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parts = parser.parse_args().only
    for peer in PEERS:
        peer.install()
    fastest = PEERS[0]

    with open_stage() as stage, serving(stage) as ours:
        if "batch" in parts:
            rows, fastest = side_by_side.batch_of_100(stage, ours, PEERS)
            headers = ("Tool", "Whole process, s", "Once started, s", "Times the floor")
            table("100 conversations at 200 ms a call", headers, rows)
            work = stage.set_for(Work(1))
            print(
                f"\n`sparring --help`: {median(from_cold(work, '--help') for _ in range(5)):.2f} s"
            )
        if "tokens" in parts:
            headers = ("Tool", "Tokens written for one conversation", "Once started, s")
            table(
                "The same, with 5 ms a token",
                headers,
                side_by_side.with_token_times(stage, [ours, fastest]),
            )
        if "billing" in parts:
            headers = (
                "Tool",
                "10 conversations of 12 turns, long brief",
                "100 scores, long policy",
            )
            table(
                "Billed input, in cents", headers, side_by_side.billed_input(stage, [ours, *PEERS])
            )
        if "latency" in parts:
            headers = (
                "Load",
                "Over",
                "First word, median",
                "Whole turn, median",
                "Whole turn, p99",
            )
            table("Milliseconds that a turn adds", headers, latency.added_by_a_turn(stage, ours))
        if "scaling" in parts:
            headers = ("Size of", "Usual", "CPU s", "CPU s at ten times", "Ratio")
            table("Ten times the usual job", headers, scaling.tenfold(stage, ours))
        if "throughput" in parts:
            mine, theirs = side_by_side.milliseconds_each(stage, [ours, fastest])
            rows = [(ours.name, f"{mine:.1f}"), (fastest.name, f"{theirs:.1f}")]
            table("1,000 conversations", ("Tool", "CPU ms for each"), rows)
            print(f"\nthroughput ratio: {theirs / mine:.2f}")


main()
