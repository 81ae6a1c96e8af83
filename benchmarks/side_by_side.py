"""Sparring and its peers on the same work: speed, and billed input."""

from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.contenders import Peer
from benchmarks.ours import Sparring, from_cold
from benchmarks.peers.work import CUSTOMER_MODEL, JUDGE_MODEL, Work
from benchmarks.stage import Stage
from service_kit.models.prices import priced
from sparring.v1.usage_pb2 import Usage

CALL_SECONDS = 0.2
_TOKEN_SECONDS = 0.005
_REPEATS = 3

Row = tuple[str, ...]


def batch_of_100(stage: Stage, ours: Sparring, peers: Sequence[Peer]) -> tuple[list[Row], Peer]:
    """Every tool from a cold start. Also returns the peer that took the least CPU."""
    work = Work(100)
    results = {peer: peer.play(stage.set_for(work, CALL_SECONDS)) for peer in peers}
    cold = median(
        from_cold(stage.set_for(work, CALL_SECONDS), "simulate", "suite.json")
        for _ in range(_REPEATS)
    )
    ours.play(stage.set_for(work))
    warm = median(ours.play(stage.set_for(work, CALL_SECONDS)).wall for _ in range(_REPEATS))
    floor = (work.turns + 1) * CALL_SECONDS
    rows = [
        (ours.name, f"{cold:.1f}", f"{warm:.2f}", f"{warm / floor:.2f}"),
        *(
            (
                peer.name,
                f"{result.whole_wall:.1f}",
                f"{result.wall:.2f}",
                f"{result.wall / floor:.2f}",
            )
            for peer, result in results.items()
        ),
    ]
    return rows, min(results, key=lambda peer: results[peer].cpu)


def with_token_times(stage: Stage, contenders: Sequence[Sparring | Peer]) -> Iterator[Row]:
    """A longer answer takes longer, as it does with a real model."""
    for contender in contenders:
        wall = contender.play(stage.set_for(Work(100), CALL_SECONDS, _TOKEN_SECONDS)).wall
        written = sum(billed["output_tokens"] for billed in stage.model.billed.values())
        yield contender.name, f"{written / 100:.0f}", f"{wall:.2f}"


def milliseconds_each(stage: Stage, contenders: Sequence[Sparring | Peer]) -> list[float]:
    """CPU for one of 1,000 conversations. The contenders take turns, so that noise falls alike."""
    work = Work(1000, warm_up=True)
    rounds = [
        [each.play(stage.set_for(work, CALL_SECONDS)).cpu for each in contenders]
        for _ in range(_REPEATS)
    ]
    return [1000 * median(seconds) / work.conversations for seconds in zip(*rounds, strict=True)]


def billed_input(stage: Stage, contenders: Sequence[Sparring | Peer]) -> Iterator[Row]:
    """Cents for the customer's input under a long brief, and the judge's under a long policy."""
    jobs = {
        CUSTOMER_MODEL: Work(10, turns=12, brief_tokens=2000),
        JUDGE_MODEL: Work(100, policy_tokens=2000),
    }
    for contender in contenders:
        cents = []
        for model, work in jobs.items():
            contender.play(stage.set_for(work, CALL_SECONDS))
            cents.append(_input_cents(stage, model))
        yield contender.name, *(f"{each:.2f}" for each in cents)


def _input_cents(stage: Stage, model: str) -> float:
    # Priced as one average call, since some prices step up with the size of a prompt.
    billed = stage.model.billed[model]
    average = Usage(
        input_tokens=billed["input_tokens"] // billed["calls"],
        cache_read_tokens=billed["cache_read_input_tokens"] // billed["calls"],
        cache_write_tokens=billed["cache_creation_input_tokens"] // billed["calls"],
    )
    return priced(average, model, "https://api.anthropic.com").cost_cents * billed["calls"]
