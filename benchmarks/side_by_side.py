"""Sparring and its peers on the same work: speed, and billed input."""

from collections.abc import Sequence
from statistics import median

from benchmarks import tables
from benchmarks.contenders import Peer
from benchmarks.ours import Sparring, from_cold
from benchmarks.peers.work import CUSTOMER_MODEL, JUDGE_MODEL, Work
from benchmarks.stage import CALL_SECONDS, Stage
from service_kit.models.prices import priced
from sparring.v1.usage_pb2 import Usage

_TOKEN_SECONDS = 0.005
_REPEATS = range(3)


def batch_of_100(stage: Stage, ours: Sparring, peers: Sequence[Peer]) -> Peer:
    """Returns the peer that took the least CPU."""
    headers = ("Tool", "Whole process, s", "Once started, s", "Times the floor")
    tables.begin("100 conversations at 200 ms a call", *headers)
    work = Work(100)
    floor = (work.turns + 1) * CALL_SECONDS
    cold = median(
        from_cold(stage.set_for(work, CALL_SECONDS), "simulate", "suite.json") for _ in _REPEATS
    )
    ours.play(stage.set_for(work))
    warm = median(ours.play(stage.set_for(work, CALL_SECONDS)).wall for _ in _REPEATS)
    tables.row(ours.name, cold, warm, warm / floor)
    cpu = {}
    for peer in peers:
        measured = peer.play(stage.set_for(work, CALL_SECONDS))
        tables.row(peer.name, measured.whole_wall, measured.wall, measured.wall / floor)
        cpu[peer] = measured.cpu
    helping = median(from_cold(stage.set_for(Work(1)), "--help") for _ in _REPEATS)
    print(f"\n`sparring --help`: {helping:.2f} s")
    return min(cpu, key=cpu.__getitem__)


def with_token_times(stage: Stage, contenders: Sequence[Sparring | Peer]) -> None:
    """A longer answer takes longer, as it does with a real model."""
    headers = ("Tool", "Tokens written for one conversation", "Once started, s")
    tables.begin("100 conversations at 200 ms a call and 5 ms a token", *headers)
    for contender in contenders:
        wall = median(
            contender.play(stage.set_for(Work(100), CALL_SECONDS, _TOKEN_SECONDS)).wall
            for _ in _REPEATS
        )
        written = sum(billed["output_tokens"] for billed in stage.model.billed.values())
        tables.row(contender.name, round(written / 100), wall)


def throughput(stage: Stage, ours: Sparring, peer: Peer) -> None:
    """The two take turns, so that noise falls on them alike."""
    tables.begin("1,000 conversations", "Tool", "CPU ms for each")
    work = Work(1000, warm_up=True)
    rounds = [
        [each.play(stage.set_for(work, CALL_SECONDS)).cpu for each in (ours, peer)]
        for _ in _REPEATS
    ]
    mine, theirs = (1000 * median(cpu) / work.conversations for cpu in zip(*rounds, strict=True))
    tables.row(ours.name, mine)
    tables.row(peer.name, theirs)
    print(f"\nthroughput ratio: {theirs / mine:.2f}")


def billed_input(stage: Stage, contenders: Sequence[Sparring | Peer]) -> None:
    """Cents for the customer's input under a long brief, and the judge's under a long policy."""
    headers = ("Tool", "10 conversations of 12 turns, long brief", "100 scores, long policy")
    tables.begin("Billed input, in cents", *headers)
    jobs = {
        CUSTOMER_MODEL: Work(10, turns=12, brief_tokens=2000),
        JUDGE_MODEL: Work(100, policy_tokens=2000),
    }
    for contender in contenders:
        cents = []
        for model, work in jobs.items():
            contender.play(stage.set_for(work, CALL_SECONDS))
            cents.append(_input_cents(stage, model))
        tables.row(contender.name, *cents)


def _input_cents(stage: Stage, model: str) -> float:
    # Priced as one average call, since some prices step up with the size of a prompt.
    billed = stage.model.billed[model]
    average = Usage(
        input_tokens=billed["input_tokens"] // billed["calls"],
        cache_read_tokens=billed["cache_read_input_tokens"] // billed["calls"],
        cache_write_tokens=billed["cache_creation_input_tokens"] // billed["calls"],
    )
    return priced(average, model, "https://api.anthropic.com").cost_cents * billed["calls"]
