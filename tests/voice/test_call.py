"""Whole calls over real sockets. They take real time, so they are all made at once."""

import asyncio
import io
import time
from dataclasses import dataclass

import pytest
import soundfile
from aiohttp import web

from simulator_service.conversation import Conversation, Line
from simulator_service.voice.audio import loudness
from simulator_service.voice.call import USUAL_INTERRUPTION, Call
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.errors import SparringError
from sparring.v1 import conversation_pb2 as stops
from sparring.v1.agent_pb2 import AUDIO_DIALECT_PCM, AUDIO_DIALECT_TWILIO, AgentSpec, AudioSocket
from sparring.v1.scenario_pb2 import Interruption, Scenario
from tests.support.stack import free_port
from tests.voice.tones import (
    FORBIDDEN,
    MUMBLE,
    REFUND,
    ToneVoice,
    agent_that,
    by_pitch,
    serving,
    silence,
    tone,
    tone_ears,
)

ONE_LINE = [Line("Refund me", stops.STOP_REASON_MAX_TURNS)]
TWO_LINES = [Line("Refund me"), Line("Thank you", stops.STOP_REASON_RESOLVED)]
INTERRUPTS = [Interruption(turn=1, after_seconds=0.4)]
CASES = {}


@dataclass
class Outcome:
    call: Call
    conversation: Conversation
    error: SparringError | None
    watched: list
    peer: object = None

    @property
    def said(self):
        return [entry.content for entry in self.conversation.transcript]


class Lines:
    def __init__(self, lines):
        self._lines = iter(lines)

    async def speak(self, transcript):
        return next(self._lines)


async def dial(
    address,
    lines=ONE_LINE,
    twilio=False,
    rate=None,
    opens=False,
    interruptions=(),
    timeout=20,
    longest=20,
    recognise=by_pitch,
):
    socket = AudioSocket(
        url=f"ws://{address}/?token=hush",
        headers={"Authorization": "Bearer own"},
        dialect=AUDIO_DIALECT_TWILIO if twilio else AUDIO_DIALECT_PCM,
        sample_rate=rate,
    )
    call = Call(
        AgentSpec(socket=socket, timeout_seconds=timeout),
        Scenario(interruptions=interruptions),
        VoiceSettings(voice_pause_seconds=0.7, voice_turn_seconds=longest),
        ToneVoice(),
        *tone_ears(recognise),
    )
    conversation, watched = Conversation(), []

    async def watch(entry):
        watched.append([each.content for each in conversation.transcript])

    try:
        await call.play(conversation, Lines(lines), opens, watch)
    except SparringError as error:
        return Outcome(call, conversation, error, watched)
    return Outcome(call, conversation, None, watched)


def case(name=None, **options):
    def register(behaves):
        CASES[name or behaves.__name__] = behaves, options
        return behaves

    return register


@pytest.fixture(scope="module")
def calls():
    async def one(behaves, options):
        peers = []
        agent = agent_that(behaves, peers, options.get("twilio"), options.get("rate") or 16_000)
        async with serving(agent) as address:
            outcome = await dial(address, **options)
        (outcome.peer,) = peers
        return outcome

    async def everyone():
        return await asyncio.gather(*(one(*each) for each in CASES.values()))

    return dict(zip(CASES, asyncio.run(everyone()), strict=True))


def slowly(samples):
    time.sleep(0.4)
    return by_pitch(samples)


@case("pcm", lines=TWO_LINES, recognise=slowly)
@case("pcm at 24 kHz", lines=TWO_LINES, rate=24_000)
@case("twilio", lines=TWO_LINES, twilio=True)
async def answers(peer):
    for delay in (0.2, 0.9):
        await peer.line_ends()
        await asyncio.sleep(delay)
        await peer.say(0.5, REFUND)


@pytest.mark.parametrize("name", ["pcm", "pcm at 24 kHz", "twilio"])
def test_a_planted_delay_is_measured_within_100_ms(calls, name):
    outcome = calls[name]
    assert outcome.said == ["Refund me", "refund approved", "Thank you", "refund approved"]
    assert outcome.conversation.stop_reason == stops.STOP_REASON_RESOLVED
    for turn, planted in zip(outcome.call.voice_turns(), outcome.peer.delays, strict=True):
        assert turn.overlap_seconds == 0
        # A machine too busy to keep time gives no figure, never a wrong one.
        if turn.HasField("response_delay_seconds"):
            assert turn.response_delay_seconds == pytest.approx(planted, abs=0.1)


@pytest.mark.parametrize("name", ["pcm", "twilio"])
def test_the_recording_has_each_speaker_on_a_channel_where_the_transcript_says(calls, name):
    wav = calls[name].call.wav()
    assert soundfile.info(io.BytesIO(wav)).subtype == "PCM_16"
    sound, rate = soundfile.read(io.BytesIO(wav), dtype="int16")
    for entry in calls[name].conversation.transcript:
        part = sound[int(entry.start_seconds * rate) : int(entry.end_seconds * rate)]
        assert [loudness(channel) > 1000 for channel in part.T] == [entry.role == r for r in (1, 2)]


def test_audio_is_never_sent_ahead_of_the_clock_and_silence_is_sent_too(calls):
    frames, wav = calls["pcm"].peer.frames, calls["pcm"].call.wav()
    assert len(frames) * 0.02 == pytest.approx(soundfile.info(io.BytesIO(wav)).duration, abs=0.5)
    spoken = [at for at, loud in frames if loud]
    assert len(spoken) == pytest.approx(2 * 0.54 / 0.02, abs=4)
    assert frames[-1][0] - frames[0][0] == pytest.approx(len(frames) * 0.02, abs=1)


def test_the_call_is_marked_as_a_simulation(calls):
    headers = calls["pcm"].peer.request.headers
    assert (headers["x-sparring-simulation"], headers["authorization"]) == ("true", "Bearer own")
    assert headers["x-sparring-session-id"].startswith("sim_")


def test_twilio_events_come_in_order(calls):
    events = calls["twilio"].peer.events
    kinds = [event["event"] for event in events]
    assert kinds == ["connected", "start", *["media"] * (len(events) - 3), "stop"]
    assert [event["sequenceNumber"] for event in events[1:]] == [*map(str, range(1, len(events)))]


@case(twilio=True, interruptions=INTERRUPTS, longest=60)
async def yields(peer):
    await peer.line_ends()
    await peer.say(30, REFUND)
    await peer.say(5, FORBIDDEN)
    await peer.event("mark", name="cleared")
    await peer.line_begins()
    await peer.event("clear")
    await peer.line_ends()
    await peer.say(0.6)
    peer.marks["sent"] = time.monotonic()
    await peer.event("mark", name="played")


@case(interruptions=INTERRUPTS)
async def talks_through(peer):
    await peer.line_ends()
    await peer.say(4.5, REFUND)


def test_an_agent_that_yields_is_told_from_one_that_talks_through(calls):
    yielding, stubborn = (calls[name].call.voice_turns()[0] for name in ("yields", "talks_through"))
    assert yielding.yielded
    assert stubborn.HasField("yielded")
    assert not stubborn.yielded
    assert yielding.overlap_seconds < 1.5 < stubborn.overlap_seconds


def test_words_that_were_cleared_before_they_played_were_never_said(calls):
    said = ["Refund me", "refund approved [cut off]", USUAL_INTERRUPTION, "hello there"]
    assert calls["yields"].said == said


@pytest.mark.parametrize("name", ["pcm", "yields"])
def test_a_watcher_sees_entries_where_they_will_stay(calls, name):
    said, watched = calls[name].said, calls[name].watched
    assert watched[-1] == said
    assert all(seen == said[: len(seen)] for seen in watched)


def test_a_mark_comes_back_once_its_audio_has_played_or_is_cleared(calls):
    marks = calls["yields"].peer.marks
    assert marks["cleared"] < marks["sent"] < marks["played"] - 0.4


@case()
async def has_an_afterthought(peer):
    await peer.line_ends()
    await peer.send(tone(0.4, REFUND))
    await peer.send(silence(1.3))
    await peer.send(tone(0.4, FORBIDDEN))


def test_what_the_agent_adds_after_a_pause_is_in_the_transcript(calls):
    assert calls["has_an_afterthought"].said == ["Refund me", "refund approved forbidden words"]


@case("opens", opens=True)
@case("greets unasked")
async def greets(peer):
    await peer.say(0.5)
    await peer.line_ends()
    await peer.say(0.5, REFUND)


@pytest.mark.parametrize("name", ["opens", "greets unasked"])
def test_a_greeting_is_heard_out_and_has_no_delay(calls, name):
    assert calls[name].said == ["hello there", "Refund me", "refund approved"]
    assert not calls[name].call.voice_turns()[0].HasField("response_delay_seconds")


@case("hangs up on a farewell", lines=TWO_LINES)
@case("hangs up on a question", lines=[Line("Refund me"), Line("And when?")])
async def hangs_up_on_the_second_line(peer):
    await peer.line_ends()
    await peer.say(0.4, REFUND)
    await peer.line_ends()
    await peer.hang_up()


@case(lines=TWO_LINES)
async def says_goodbye(peer):
    await peer.line_ends()
    await peer.say(0.4, REFUND)
    await peer.hang_up()


def test_an_agent_may_hang_up_once_it_has_answered(calls):
    assert calls["says_goodbye"].said == ["Refund me", "refund approved"]
    assert calls["says_goodbye"].conversation.stop_reason == stops.STOP_REASON_AGENT_ENDED
    assert calls["hangs up on a farewell"].conversation.stop_reason == stops.STOP_REASON_RESOLVED


@case(timeout=1)
async def is_silent(peer):
    await peer.line_ends()


@case(timeout=1)
async def hums(peer):
    await peer.send(tone(4) // 20)


@case()
async def drops(peer):
    await peer.line_ends()
    await peer.say(0.4, REFUND)
    peer.request.transport.abort()


@case()
async def crashes(peer):
    await peer.line_begins()
    await peer.hang_up(1011)


@case()
async def breaks_off(peer):
    await peer.line_ends()
    await peer.send(tone(1, REFUND)[:6400])
    await asyncio.sleep(0.7)
    await peer.hang_up()


@case()
async def leaves_its_line_unplayed(peer):
    await peer.line_ends()
    await peer.say(10, REFUND)
    await peer.hang_up()


@case(longest=2)
async def never_stops(peer):
    await peer.say(1)
    while True:
        await asyncio.sleep(0.5)
        await peer.say(0.5)


@case()
async def pours_out_audio(peer):
    while True:
        await peer.say(5)
        await asyncio.sleep(0.05)


@case()
async def mumbles(peer):
    await peer.line_ends()
    await peer.say(0.4, MUMBLE)


@case(twilio=True)
async def speaks_the_other_dialect(peer):
    await peer.socket.send_bytes(bytes(320))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("is_silent", "silent for 1 s: it sent no sound"),
        ("hums", "silent for 1 s: it sent sound but no speech"),
        ("drops", "connection to the agent dropped"),
        ("crashes", "closed the socket with code 1011"),
        ("hangs up on a question", "closed the socket without answering"),
        ("breaks_off", "in the middle of its own line"),
        ("leaves_its_line_unplayed", "in the middle of its own line"),
        ("never_stops", "spoke for over 2 s"),
        ("pours_out_audio", "over 20 s of audio ahead"),
        ("mumbles", "could not make out what the agent said"),
        ("speaks_the_other_dialect", "Is its dialect pcm"),
    ],
)
def test_a_call_that_goes_wrong_ends_with_the_reason_and_keeps_its_recording(calls, name, reason):
    outcome = calls[name]
    assert reason in outcome.error.message
    assert outcome.conversation.stop_reason == stops.STOP_REASON_ERROR
    assert outcome.conversation.stage == stops.STAGE_AGENT
    assert outcome.call.wav().startswith(b"RIFF")


async def test_a_stall_of_the_simulator_gives_no_delay_rather_than_a_wrong_one():
    async def stalls_first(peer):
        await peer.line_ends()
        time.sleep(0.3)  # noqa: ASYNC251
        await peer.say(0.4)
        await peer.hang_up()

    async with serving(agent_that(stalls_first, [])) as address:
        (turn,) = (await dial(address)).call.voice_turns()
    assert not turn.HasField("response_delay_seconds")


@pytest.mark.parametrize(
    ("flood", "reason"),
    [
        (["{}"] * 40_000, "flooded the socket with messages"),
        ([bytes(600_000), *['{"event":"mark","mark":{"name":""}}'] * 21_000], "with marks"),
        (["x" * 2**23] * 12, "flooded the socket with messages"),
        ([bytes(2**24 + 2)], "more than 16 MB"),
    ],
)
async def test_a_flood_ends_the_call(flood, reason):
    async def behaves(peer):
        for each in flood:
            await (peer.socket.send_str if isinstance(each, str) else peer.socket.send_bytes)(each)

    async with serving(agent_that(behaves, [])) as address:
        assert reason in (await dial(address)).error.message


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
    absent = await dial(f"127.0.0.1:{free_port()}")
    assert "HTTP 401" in refused.error.message
    assert "nothing there took the call" in absent.error.message
    assert "hush" not in refused.error.message + absent.error.message
    assert absent.call.wav() == b""
