"""Calls that go wrong, at the default limits. Those that connect are on the virtual clock."""

import asyncio
import socket
import tracemalloc

import pytest
from aiohttp import web

from simulator_service.conversation import Line
from sparring.v1 import conversation_pb2 as stops
from tests.voice.calling import call, dial
from tests.voice.peer import serving
from tests.voice.tones import MUMBLE, REFUND, tone

MARK = '{"event":"mark","mark":{"name":""}}'


def reason(behaves, **options):
    """Whatever went wrong, the agent's stage is blamed and the recording is kept."""
    outcome = call(behaves, **options)
    assert outcome.conversation.stop_reason == stops.STOP_REASON_ERROR
    assert outcome.conversation.stage == stops.STAGE_AGENT
    assert outcome.call.wav().startswith(b"RIFF")
    return outcome.error.message


async def is_silent(peer):
    await peer.line_ends()


async def hums(peer):
    await peer.line_ends()
    await peer.send(tone(4) // 20)


async def drops(peer):
    await peer.line_ends()
    await peer.say(0.4, REFUND)
    peer.request.transport.abort()


async def crashes(peer):
    await peer.line_begins()
    await peer.socket.close(code=1011)


async def leaves_a_question_open(peer):
    await peer.line_ends()
    await peer.socket.close()


async def breaks_off(peer):
    await peer.line_ends()
    await peer.send(tone(1, REFUND)[:6400])
    await asyncio.sleep(0.7)
    await peer.socket.close()


async def leaves_its_line_unplayed(peer):
    await peer.line_ends()
    await peer.say(10, REFUND)
    await peer.socket.close()


async def never_stops(peer):
    while True:
        await peer.say(5)
        await asyncio.sleep(5)


async def stops_reading(peer):
    peer.request.transport.pause_reading()


async def mumbles(peer):
    await peer.line_ends()
    await peer.say(0.4, MUMBLE)


@pytest.mark.parametrize(
    ("behaves", "why"),
    [
        (is_silent, "silent for 60 s: it sent no sound"),
        (hums, "silent for 60 s: it sent sound but no speech"),
        (drops, "connection to the agent dropped"),
        (crashes, "closed the socket with code 1011"),
        (leaves_a_question_open, "closed the socket without answering"),
        (breaks_off, "in the middle of its own line"),
        (leaves_its_line_unplayed, "in the middle of its own line"),
        (never_stops, "spoke for over 120 s"),
        (stops_reading, "stopped reading"),
        (mumbles, "could not make out what the agent said"),
    ],
)
def test_a_call_that_goes_wrong_ends_with_the_reason(behaves, why):
    assert why in reason(behaves, lines=[Line("Refund me"), Line("And when?")])


def test_the_other_dialect_is_suggested():
    assert "Is its dialect pcm" in reason(lambda peer: peer.socket.send_bytes(b"00"), twilio=True)


def endlessly(send):
    async def floods(peer):
        while True:
            await send(peer.socket)

    return floods


@pytest.mark.parametrize("send", [lambda to: to.send_str("{}"), lambda to: to.ping(bytes(100))])
def test_a_flood_of_small_messages_ends_the_call(send):
    assert "flooded the socket with messages" in reason(endlessly(send))


def test_a_flood_of_marks_ends_the_call():
    async def marks_unplayed_audio(peer):
        await peer.say(20)
        await endlessly(lambda to: to.send_str(MARK))(peer)

    assert "flooded the socket with marks" in reason(marks_unplayed_audio)


@pytest.mark.parametrize(
    ("send", "why"),
    [
        (lambda to: to.send_bytes(bytes(160_000)), "over 120 s of audio ahead"),
        (lambda to: to.send_bytes(bytes(2**24 + 2)), "more than 16 MB"),
        (lambda to: to.send_str("x" * 2**23), "flooded the socket with messages"),
    ],
)
def test_endless_data_ends_the_call_in_bounded_memory(send, why):
    tracemalloc.start()
    try:
        assert why in reason(endlessly(send))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 128 * 2**20


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_redirect_is_not_followed(status):
    paths = []

    async def redirect(request):
        paths.append(request.path)
        return web.Response(status=status, headers={"location": "/elsewhere"})

    async with serving(redirect) as address:
        outcome = await dial(address)
    assert "redirects are not followed" in outcome.error.message
    assert paths == ["/"]


async def test_a_refusal_is_explained_without_the_credentials():
    async def refuse(request):
        return web.Response(status=401, text="bad token hush")

    async with serving(refuse) as address:
        refused = await dial(address)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        absent = await dial(f"127.0.0.1:{not_listening.getsockname()[1]}")
    assert "HTTP 401" in refused.error.message
    assert "nothing there took the call" in absent.error.message
    assert "hush" not in refused.error.message + absent.error.message
    assert absent.call.wav() == b""
