"""Sparring beside its peers, on the fake model. It measures overhead, never quality."""

import argparse

from benchmarks import latency, scaling, side_by_side
from benchmarks.contenders import PEERS
from benchmarks.ours import serving
from benchmarks.stage import open_stage

_PARTS = ("batch", "tokens", "billing", "latency", "scaling", "throughput")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parts = parser.parse_args().only
    for peer in PEERS:
        peer.install()

    with open_stage() as stage, serving(stage) as ours:
        fastest = side_by_side.batch_of_100(stage, ours, PEERS) if "batch" in parts else PEERS[0]
        if "tokens" in parts:
            side_by_side.with_token_times(stage, [ours, fastest])
        if "billing" in parts:
            side_by_side.billed_input(stage, [ours, *PEERS])
        if "latency" in parts:
            latency.added_by_a_turn(stage, ours)
        if "scaling" in parts:
            scaling.tenfold(stage, ours)
        if "throughput" in parts:
            side_by_side.throughput(stage, ours, fastest)


main()
