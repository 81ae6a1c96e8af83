"""What a practice turn adds to the model's own time, at a steady rate of calls."""

import asyncio
import gc
import json
import time
from collections.abc import Awaitable, Callable
from statistics import median, quantiles

import aiohttp
import uvloop

from benchmarks import tables
from benchmarks.ours import Sparring, scenario
from benchmarks.peers.work import AGENT_REPLY, CUSTOMER_MODEL, Work
from benchmarks.stage import CALL_SECONDS, Stage
from fake_model.answers import CUSTOMER_LINE
from fake_model.refusals import API_KEY
from sparring.contract.from_json import from_dict
from sparring.v1.practice_service_pb2 import TurnRequest
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub

_SECONDS = 8
_RATES = {False: 250, True: 50}
_TRANSCRIPT = [
    {"role": "customer", "content": CUSTOMER_LINE},
    {"role": "agent", "content": AGENT_REPLY},
] * 3

Call = Callable[[], Awaitable[float]]
"""Makes one call, and returns the clock's time at its first word."""


def added_by_a_turn(stage: Stage, ours: Sparring) -> None:
    headers = ("Load", "Over", "First word, median", "Whole turn, median", "Whole turn, p99")
    tables.begin("Milliseconds that a turn adds", *headers)
    for streamed, rate in _RATES.items():
        work = stage.set_for(Work(1), CALL_SECONDS)
        gc.disable()  # A pause here, where the fake model runs, would be blamed on the service.
        times = uvloop.run(_measure(work, ours, streamed, rate))
        gc.enable()
        model_first, model_whole = times.pop("model")
        for name, (first, whole) in times.items():
            added = (
                median(first) - median(model_first),
                median(whole) - median(model_whole),
                _p99(whole) - median(model_whole),
            )
            load = f"{rate} a second{', streamed' * streamed}"
            tables.row(load, name, *(1000 * each for each in added))


async def _measure(
    work: Work, ours: Sparring, streamed: bool, rate: int
) -> dict[str, tuple[list[float], list[float]]]:
    body = {"scenario": scenario(work, 0), "transcript": _TRANSCRIPT}
    request = from_dict(body, TurnRequest)
    direct = {
        "model": CUSTOMER_MODEL,
        "max_tokens": 99,
        "stream": streamed,
        "messages": [{"role": "user", "content": json.dumps(body)}],
    }
    async with (
        ours.stack.async_client(ours.key) as client,
        aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), raise_for_status=True
        ) as session,
    ):
        stub = PracticeServiceStub(client.channel)

        def over_http(url: str, key: str, data: object) -> Call:
            encoded, headers = json.dumps(data), {"authorization": f"Bearer {key}"}

            async def call() -> float:
                async with session.post(url, data=encoded, headers=headers) as response:
                    arrivals = [time.perf_counter() async for _ in response.content.iter_any()]
                return arrivals[0]

            return call

        async def over_grpc() -> float:
            if streamed:
                arrivals = [time.perf_counter() async for _ in stub.StreamTurn(request)]
                return arrivals[0]
            await stub.Turn(request)
            return time.perf_counter()

        route = f"{ours.stack.http_url}/api/v1/practice-studio/turn{':stream' * streamed}"
        calls = {
            "model": over_http(f"{work.model_url}/v1/messages", API_KEY, direct),
            "gRPC": over_grpc,
            "HTTP": over_http(route, ours.key, body),
        }
        return {name: await _at_rate(call, rate) for name, call in calls.items()}


async def _at_rate(call: Call, rate: int) -> tuple[list[float], list[float]]:
    """Times count from when each call was due, so that a stall cannot hide the calls behind it."""

    async def timed(due: float) -> tuple[float, float]:
        first = await call()
        return first - due, time.perf_counter() - due

    started, calls = time.perf_counter(), []
    for number in range(rate * (_SECONDS + 1)):
        due = started + number / rate
        await asyncio.sleep(due - time.perf_counter())
        calls.append(asyncio.create_task(timed(due)))
    # The first second opens the connections.
    first, whole = zip(*(await asyncio.gather(*calls))[rate:], strict=True)
    return list(first), list(whole)


def _p99(times: list[float]) -> float:
    return quantiles(times, n=100)[98]
