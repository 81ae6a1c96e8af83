"""What `confirm_failures` trades: false blocks against faults caught. Seeded, with no model.

Each conversation is a weighted coin, and the gate's own rule decides what to replay.
"""

import argparse
import random
from dataclasses import dataclass

from simulator_service.gate.repeats import decide, needs_replay
from sparring.v1.simulation_report_pb2 import RESULT_STATUS_FAIL, RESULT_STATUS_PASS, ScenarioResult

SCENARIOS = 20


@dataclass(frozen=True, slots=True)
class Figures:
    blocked: float
    """The share of batches."""
    caught: float
    """The share of scenarios that were reported as failed."""
    named: float
    """The share that were reported as failed or as flaky."""
    conversations: float
    """For each scenario."""


def measure(fails: float, chance: random.Random, batches: int, confirm: bool = True) -> Figures:
    def conversation() -> ScenarioResult:
        passed = chance.random() >= fails
        status = RESULT_STATUS_PASS if passed else RESULT_STATUS_FAIL
        return ScenarioResult(passed=passed, status=status)

    def scenario() -> ScenarioResult:
        trials = [conversation()]
        while confirm and needs_replay(trials):
            trials.append(conversation())
        return decide(trials, confirm)

    blocked = caught = named = conversations = 0
    for _ in range(batches):
        results = [scenario() for _ in range(SCENARIOS)]
        blocked += not all(each.passed for each in results)
        caught += sum(not each.passed for each in results)
        named += sum(each.flaky or not each.passed for each in results)
        conversations += sum(1 + len(each.other_trials) for each in results)
    played = batches * SCENARIOS
    return Figures(blocked / batches, caught / played, named / played, conversations / played)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Fails | confirm_failures | Batches blocked | Caught | Named | Conversations |")
    print("|--:|---|--:|--:|--:|--:|")
    for fails in (0.05, 0.3, 0.5, 0.95):
        for confirm in (False, True):
            found = measure(fails, random.Random(options.seed), options.batches, confirm)
            shares = " | ".join(f"{x:.1%}" for x in (found.blocked, found.caught, found.named))
            switch = "on" if confirm else "off"
            print(f"| {fails:.0%} | {switch} | {shares} | {found.conversations:.2f} |")


if __name__ == "__main__":
    main()
