"""Inputs that are huge or endless are refused, and cost the service little memory."""

import itertools
from contextlib import suppress

import httpx2
import psutil
import pytest

from sparring.contract.errors import Invalid
from tests.support.stack import start_simulator

TURN = "/api/v1/practice-studio/turn"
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
