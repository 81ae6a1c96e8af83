"""Inputs that are huge or endless are refused, and cost the service little memory."""

import asyncio
import itertools
import json
from contextlib import suppress

import httpx2
import psutil
import pytest

from fake_model import Answer
from sparring.contract.errors import Invalid, NotFound, RateLimited
from sparring.contract.from_json import from_dict
from sparring.v1.practice_service_pb2 import TurnRequest
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub
from tests.support.stack import eventually, start_simulator

TURN = "/api/v1/practice-studio/turn"
TEN_MEGABYTES = [{"role": "agent", "content": "- " * 25_000}] * 200
pytestmark = pytest.mark.skipif(not hasattr(psutil, "RLIMIT_DATA"), reason="needs prlimit")


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A simulator that may grow by 400 MB."""
    with start_simulator(tmp_path_factory.mktemp("capped"), {}) as stack:
        stack.client().scenarios()
        process = psutil.Process(stack.services.simulator.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 400 * 2**20,) * 2)
        yield stack
        assert stack.client().scenarios()


def test_a_body_of_millions_of_tiny_values_is_refused(capped):
    response = capped.http().post(TURN, content='{"transcript": [' + "{}," * 5_000_000 + "{}]}")
    assert response.status_code == 422
    assert "commas and brackets" in response.text


def test_an_endless_body_is_cut_off(capped):
    chunks = itertools.repeat(b" " * 2**20, 2000)
    with suppress(httpx2.TransportError), capped.http() as http:
        http.headers["connection"] = "close"
        assert http.post(TURN, content=chunks).status_code == 422
    assert next(chunks, None)


@pytest.mark.parametrize("entries", [1_000_000, 9_000_000])
def test_a_grpc_request_of_millions_of_empty_entries_is_refused(capped, entries):
    with capped.client() as client, pytest.raises(Invalid):
        client.channel.unary_unary("/sparring.v1.PracticeService/Turn")(b"\x1a\x00" * entries)


def test_refused_requests_do_not_pile_up(capped):
    body = {"scenario_id": "unknown", "transcript": TEN_MEGABYTES}
    text, request = json.dumps(body), from_dict(body, TurnRequest)
    with capped.http() as http, capped.client() as client:
        for _ in range(25):
            assert http.post(TURN, content=text).status_code == 404
            with pytest.raises(NotFound):
                PracticeServiceStub(client.channel).Turn(request)


async def test_large_requests_past_the_room_are_shed_and_small_ones_still_served(stack, model):
    # Tool calls count towards a request's size, and never reach the customer's model.
    call = {"name": "export", "result": "-" * 50_000}
    entries = [{"role": "agent", "content": "One moment.", "tool_calls": [call]}] * 300
    body = {"scenario_id": "duplicate-charge", "transcript": entries}
    request = from_dict(body, TurnRequest)
    model.script = lambda _: Answer(delay=600)
    async with stack.async_client() as client:
        stub = PracticeServiceStub(client.channel)
        held = [asyncio.create_task(stub.Turn(request)) for _ in range(8)]
        await asyncio.to_thread(eventually, lambda: len(model.requests) == 8)
        with pytest.raises(RateLimited) as shed:
            await stub.Turn(request)
        assert shed.value.retry_after == 1
        assert stack.http().post(TURN, json=body).status_code == 429
        assert await client.scenarios()

        model.script = lambda _: None
        for task in held:
            task.cancel()
        await asyncio.to_thread(eventually, lambda: all(r.disconnected for r in model.requests))
        assert (await stub.Turn(request)).message
