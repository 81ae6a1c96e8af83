"""Batches when agents and providers misbehave. A 429 lingers, so they have their own services."""

import asyncio
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from fake_model import Answer, customer_says
from sparring.contract.errors import Invalid, ModelFailed
from sparring.contract.to_json import to_dict
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.conftest import OPEN
from tests.gate.batches import PROMPT_AGENT, asked, live, play, request, scripted
from tests.support.stack import eventually, start_stack

PLACES = 40
UNPRICED = "claude-mythos-5"
STAGES = {
    "hangs": "agent",
    "answers-500": "agent",
    "says-nothing": "agent",
    "customer-cut-off": "customer",
    "customer-malformed": "customer",
    "judge-cut-off": "judge",
    "judge-malformed": "judge",
    "limited-for-good": "judge",
    "limited-once": None,
}


@pytest.fixture(scope="module")
def own_stack(shared_model, tmp_path_factory):
    settings = {
        "SPARRING_MODEL_CONCURRENCY": str(PLACES),
        "SPARRING_MODELS": UNPRICED,
        "SPARRING_MAX_SCENARIOS": "1000",
    }
    home = tmp_path_factory.mktemp("bad-days")
    with start_stack(home, shared_model.environment | OPEN | settings) as stack:
        yield stack


@pytest.fixture
def client(own_stack, model):
    with own_stack.client() as client:
        yield client


def limited(seconds):
    return Answer("slow down", status=429, headers={"retry-after": str(seconds)})


def test_one_workspaces_batch_does_not_starve_anothers_turn(own_stack, client, model):
    model.script = lambda r: Answer("Hm.", delay=600) if r.kind == "agent" else None
    batch = request(PROMPT_AGENT, *(scripted(str(n)) for n in range(300)), concurrency=300)
    events = SimulationServiceStub(client.channel).StreamSimulate(batch)
    next(events)
    eventually(lambda: len(model.requests) >= PLACES)
    with own_stack.client() as other, ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(other.practice("duplicate-charge").turn, "Hello.").result(30).message
            assert len(asked(model, "agent")) == PLACES
        finally:
            events.close()


def test_a_cost_cap_is_refused_with_a_model_that_has_no_price(client, model):
    with pytest.raises(Invalid, match=f"max_cost_cents: .*{UNPRICED}"):
        play(client, PROMPT_AGENT | {"model": UNPRICED}, max_cost_cents=100)
    assert not model.requests
    report = play(client, PROMPT_AGENT | {"model": UNPRICED})
    assert report.gate.passed
    assert not report.summary.HasField("total_cost_cents")


def test_in_a_mixed_batch_each_scenario_stands_or_falls_alone(client, deployed, model):
    faults = [*STAGES, *["healthy"] * 11] * 5
    scenarios = [live(f"{f}:{n}", opening_line=f"[{f}] {n}.") for n, f in enumerate(faults)]
    attempts = Counter()

    def agent(seen):
        return {
            "hangs": lambda: asyncio.Event().wait(),
            "answers-500": lambda: web.Response(status=500),
            "says-nothing": lambda: {"reply": ""},
        }.get(seen.body["scenario_id"].partition(":")[0], lambda: {"reply": "Sent."})()

    def provider(request):
        attempts[request.raw] += 1
        answers = {
            "[customer-cut-off]": Answer(customer_says().text, "max_tokens"),
            "[customer-malformed]": Answer("Sure! Here you go."),
            "[limited-once]": limited(0.02) if attempts[request.raw] == 1 else None,
        }
        if request.kind == "judge":
            answers = {
                "[judge-cut-off]": Answer('{"findings": [', "max_tokens"),
                "[judge-malformed]": Answer('{"score": 1.5}'),
                "[limited-for-good]": limited(0.02),
            }
        return next((answer for mark, answer in answers.items() if mark in request.text), None)

    deployed.script, model.script = agent, provider
    report = play(client, deployed.webhook() | {"timeout_seconds": 6}, *scenarios)
    for fault, result in zip(faults, to_dict(report)["results"], strict=True):
        stage = STAGES.get(fault)
        assert result["status"] == ("error" if stage else "pass"), result
        assert result.get("error", {}).get("stage") == stage, result
        assert ("score" in result) == result["passed"] == (not stage)
    summary = report.summary
    assert (summary.pass_rate, summary.errors, summary.avg_score) == (0.6, 40, 100)
    assert not report.gate.passed


def test_a_429_pauses_the_whole_batch_and_is_survived(client, model):
    arrivals = []

    def provider(request):
        if request.kind == "agent":
            arrivals.append(time.monotonic())
            return limited(0.5) if arrivals[-1] < arrivals[0] + 0.5 else None
        return None

    model.script = provider
    report = play(client, PROMPT_AGENT, *(scripted(str(n)) for n in range(100)))
    assert report.gate.passed
    assert len(arrivals) - 100 <= PLACES


def test_a_provider_that_refuses_everything_is_not_asked_once_for_each_scenario(client, model):
    model.script = lambda request: limited(3600)
    with pytest.raises(ModelFailed, match="rate-limited"):
        play(client, PROMPT_AGENT, *(scripted(str(n)) for n in range(100)))
    assert len(model.requests) < 100
