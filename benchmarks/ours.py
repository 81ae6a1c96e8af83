"""Sparring as a contender, measured across all three of its processes."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from benchmarks.contenders import Measured, timed
from benchmarks.peers import work as given
from benchmarks.peers.work import Work
from benchmarks.stage import Stage
from sparring.client import Client
from sparring.contract.from_json import from_dict
from sparring.v1.simulation_service_pb2 import SimulateRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.support.stack import Stack, start_stack

_UNREACHED = "1000000/minute"
_SETTINGS = {
    "SPARRING_CUSTOMER_MODEL": given.CUSTOMER_MODEL,
    "SPARRING_JUDGE_MODEL": given.JUDGE_MODEL,
    "SPARRING_MAX_SCENARIOS": "1000",
    "SPARRING_AGENT_HOSTS": "*=127.0.0.1:*",
    # The limits are counted as usual, but set where no benchmark meets them.
    **{
        f"SPARRING_RATE_{bucket}": _UNREACHED
        for bucket in ("READS", "GENERATION", "RUNS", "SIMULATE", "JUDGE")
    },
}


def scenario(work: Work, number: int) -> dict[str, Any]:
    return {
        "id": f"order-{number}",
        "title": "A late delivery",
        "persona": {"name": given.NAME, "mood": "frustrated", "background": given.BACKGROUND},
        "situation": work.situation(number),
        "objective": given.OBJECTIVE,
        "policy": work.policy,
        "max_turns": work.turns,
        "rubric": [{"id": name, "checks": [check]} for name, check in given.CRITERIA.items()],
    }


def suite(work: Work) -> dict[str, Any]:
    return {
        "agent": {"openai": {"url": work.agent_url, "model": "support"}, "sandboxed": True},
        "concurrency": work.conversations,
        "scenarios": [scenario(work, number) for number in range(work.conversations)],
    }


@dataclass(frozen=True)
class Sparring:
    """Both services as deployed: with stored keys, validation, rate limits and logs."""

    stack: Stack
    key: str
    client: Client
    name: str = "Sparring"

    @property
    def processes(self) -> list[psutil.Process]:
        services = self.stack.services
        return [psutil.Process(each.process.pid) for each in (services.front, services.judge)]

    def cpu(self) -> float:
        """The services', and this thread's as their client. The fake model has other threads."""
        return time.thread_time() + sum(sum(each.cpu_times()[:2]) for each in self.processes)

    def play(self, work: Work) -> Measured:
        if work.warm_up:
            self.play(replace(work, conversations=1, warm_up=False))
        cpu, started = self.cpu(), time.perf_counter()
        request = from_dict(suite(work), SimulateRequest)
        report = SimulationServiceStub(self.client.channel).Simulate(request)
        measured = Measured(self.cpu() - cpu, time.perf_counter() - started)
        if any(not each.passed or each.turn_count != work.turns for each in report.results):
            raise RuntimeError(f"Sparring did not do the whole work: {report.gate.reason}")
        return measured


@contextmanager
def serving(stage: Stage) -> Iterator[Sparring]:
    with (
        tempfile.TemporaryDirectory() as home,
        start_stack(Path(home), stage.model.environment | _SETTINGS) as stack,
    ):
        key = stack.key()
        with stack.client(key) as client:
            yield Sparring(stack, key, client)


def from_cold(work: Work, *arguments: str) -> float:
    """Wall seconds for one command in a new home folder, beside the work's `suite.json`."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "suite.json").write_text(json.dumps(suite(work)))
        command = [Path(sys.executable).with_name("sparring"), *arguments]
        return timed(command, work, Path(home), SPARRING_HOME=home, **_SETTINGS)
