"""Whole calls that go well, on the virtual clock."""

import asyncio
import io
from socket import SHUT_RDWR

import pytest
import soundfile
from aiohttp import WSCloseCode, WSMsgType

from simulator_service.voice.audio import loudness
from simulator_service.voice.call import USUAL_INTERRUPTION
from simulator_service.voice.dialects import FRAME
from sparring.v1 import conversation_pb2 as stops
from sparring.v1.scenario_pb2 import Interruption
from tests.voice.calling import TWO_LINES, call
from tests.voice.peer import FRAMES_THAT_END_A_LINE, now
from tests.voice.tones import FORBIDDEN, REFUND, silence, tone

INTERRUPTS = [Interruption(turn=1, after_seconds=0.4)]
DELAYS = [0.4, 2.5]
SOCKETS = pytest.mark.parametrize("socket", [{}, {"rate": 24_000}, {"twilio": True}], ids=str)


def answered_call(**socket):
    async def answers(peer):
        for delay in DELAYS:
            await peer.line_ends()
            await asyncio.sleep(delay - FRAMES_THAT_END_A_LINE * FRAME)
            await peer.say(0.5, REFUND)

    return call(answers, lines=TWO_LINES, **socket)


def interrupted_call():
    async def yields(peer):
        await peer.line_ends()
        await peer.say(30, REFUND)
        await peer.say(5, FORBIDDEN)
        await peer.event("mark", name="cleared")
        await peer.line_begins()
        await peer.event("clear")
        await peer.line_ends()
        await peer.say(0.6)
        peer.marks["sent"] = now()
        await peer.event("mark", name="played")

    return call(yields, twilio=True, interruptions=INTERRUPTS)


@SOCKETS
def test_a_planted_delay_is_measured_to_within_a_frame(socket):
    outcome = answered_call(**socket)
    assert outcome.said == ["Refund me", "refund approved", "Thank you", "refund approved"]
    assert outcome.conversation.stop_reason == stops.STOP_REASON_RESOLVED
    turns = outcome.call.voice_turns()
    assert [turn.response_delay_seconds for turn in turns] == pytest.approx(DELAYS, abs=FRAME)
    assert [turn.overlap_seconds for turn in turns] == [0, 0]


def test_a_stall_of_the_simulator_gives_no_delay_rather_than_a_wrong_one():
    async def stalls_first(peer):
        await peer.line_ends()
        asyncio.get_running_loop().stall(0.3)
        await peer.say(0.4)

    (turn,) = call(stalls_first).call.voice_turns()
    assert not turn.HasField("response_delay_seconds")


@SOCKETS
def test_the_recording_has_each_speaker_on_a_channel_where_the_transcript_says(socket):
    outcome = answered_call(**socket)
    wav = outcome.call.wav()
    assert soundfile.info(io.BytesIO(wav)).subtype == "PCM_16"
    sound, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    for entry in outcome.conversation.transcript:
        part = sound[int(entry.start_seconds * rate) : int(entry.end_seconds * rate)]
        assert [loudness(channel) > 1000 for channel in part.T] == [entry.role == r for r in (1, 2)]


def test_each_frame_is_sent_as_it_ends_and_silence_is_sent_too():
    outcome = answered_call()
    times, are_loud = zip(*outcome.peer.frames, strict=True)
    seconds = soundfile.info(io.BytesIO(outcome.call.wav())).duration
    assert len(times) * FRAME == pytest.approx(seconds, abs=2 * FRAME)
    assert times == pytest.approx([FRAME * (n + 1) for n in range(len(times))], abs=0.002)
    assert sum(are_loud) * FRAME == pytest.approx(2 * 0.54, abs=2 * FRAME)


def test_the_call_is_marked_as_a_simulation():
    headers = answered_call().peer.request.headers
    assert (headers["x-sparring-simulation"], headers["authorization"]) == ("true", "Bearer own")
    assert headers["x-sparring-session-id"].startswith("sim_")


def test_a_ping_is_answered():
    async def pings(peer):
        await peer.socket.ping(b"there?")
        await peer.line_ends()
        await peer.say(0.4)

    assert call(pings).peer.pongs == [b"there?"]


def test_twilio_events_come_in_order():
    events = answered_call(twilio=True).peer.events
    kinds = [event["event"] for event in events]
    assert kinds == ["connected", "start", *["media"] * (len(events) - 3), "stop"]
    assert [event["sequenceNumber"] for event in events[1:]] == [*map(str, range(1, len(events)))]


def test_an_agent_that_yields_is_told_from_one_that_talks_through():
    async def talks_through(peer):
        await peer.line_ends()
        await peer.say(4.5, REFUND)

    yielding = interrupted_call().call.voice_turns()[0]
    stubborn = call(talks_through, interruptions=INTERRUPTS).call.voice_turns()[0]
    assert yielding.yielded
    assert stubborn.HasField("yielded")
    assert not stubborn.yielded
    assert yielding.overlap_seconds < 0.1
    assert stubborn.overlap_seconds == pytest.approx(0.06 * len(USUAL_INTERRUPTION), abs=FRAME)


def test_words_that_were_cleared_before_they_played_were_never_said():
    said = ["Refund me", "refund approved [cut off]", USUAL_INTERRUPTION, "hello there"]
    assert interrupted_call().said == said


@pytest.mark.parametrize("played", [answered_call, interrupted_call])
def test_a_watcher_sees_entries_where_they_will_stay(played):
    outcome = played()
    assert outcome.watched[-1] == outcome.said
    assert all(seen == outcome.said[: len(seen)] for seen in outcome.watched)


def test_a_mark_comes_back_once_its_audio_has_played_or_is_cleared():
    marks = interrupted_call().peer.marks
    assert marks["cleared"] < marks["sent"]
    assert marks["played"] - marks["sent"] == pytest.approx(0.6, abs=2 * FRAME)


def test_what_the_agent_adds_after_a_pause_is_in_the_transcript():
    async def has_an_afterthought(peer):
        await peer.line_ends()
        await peer.send(tone(0.4, REFUND))
        await asyncio.sleep(3)
        await peer.send(tone(0.4, FORBIDDEN))

    assert call(has_an_afterthought).said == ["Refund me", "refund approved forbidden words"]


def test_the_customer_waits_for_speech_that_is_sent_but_has_yet_to_play():
    async def pauses(peer):
        await peer.line_ends()
        for sound in (tone(0.4, REFUND), silence(3), tone(0.4, FORBIDDEN)):
            await peer.send(sound)
        await peer.line_ends()
        await peer.say(0.4)

    said = ["Refund me", "refund approved forbidden words", "Thank you", "hello there"]
    assert call(pauses, lines=TWO_LINES).said == said


@pytest.mark.parametrize("opens", [True, False])
def test_a_greeting_is_heard_out_and_has_no_delay(opens):
    async def greets(peer):
        await peer.say(0.5)
        await peer.line_ends()
        await peer.say(0.5, REFUND)

    outcome = call(greets, opens=opens)
    assert outcome.said == ["hello there", "Refund me", "refund approved"]
    assert not outcome.call.voice_turns()[0].HasField("response_delay_seconds")


@pytest.mark.parametrize("stall", [0, 0.5])
def test_an_agent_may_say_goodbye_and_hang_up_without_waiting(stall):
    """After a stall, our frames are due while its last messages are still unread."""

    async def says_goodbye(peer):
        await peer.line_ends()
        asyncio.get_running_loop().stall(stall)
        await asyncio.sleep(0)
        await peer.say(0.4, REFUND)
        await peer.socket.ping()
        await peer.socket.send_frame(WSCloseCode.OK.to_bytes(2), WSMsgType.CLOSE)
        peer.request.transport.get_extra_info("socket").shutdown(SHUT_RDWR)

    outcome = call(says_goodbye, lines=TWO_LINES)
    assert (outcome.error, outcome.said) == (None, ["Refund me", "refund approved"])
    assert outcome.conversation.stop_reason == stops.STOP_REASON_AGENT_ENDED


def test_an_agent_may_hang_up_on_the_customers_farewell():
    async def hangs_up(peer):
        await peer.line_ends()
        await peer.say(0.4, REFUND)
        await peer.line_ends()
        await peer.socket.close()

    assert call(hangs_up, lines=TWO_LINES).conversation.stop_reason == stops.STOP_REASON_RESOLVED
