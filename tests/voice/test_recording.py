import io
import math

import numpy as np
import pytest
import soundfile

from simulator_service.voice import recording
from simulator_service.voice.recognition import Transcriber
from simulator_service.voice.recording import read_channels, transcribe
from simulator_service.voice.timeline import Span
from simulator_service.voice.track import Track
from sparring.contract.errors import Invalid, ModelFailed
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER
from tests.voice.tones import FORBIDDEN, HELLO, MUMBLE, REFUND, silence, tone, tone_ears


def channel(*words, rate=16_000):
    track = Track(rate)
    for at, seconds, pitch in words:
        track.add(tone(seconds, pitch, rate), at)
    return track.between(0, 8)


def saved(*channels, rate=16_000, format="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, np.column_stack(channels) / 2**15, rate, subtype, format=format)
    return file.getvalue()


async def written(data):
    return [entry async for entry in transcribe(*read_channels(data), tone_ears)]


AGENT, CUSTOMER = channel((0, 1, HELLO)), channel((2, 1, REFUND))


@pytest.mark.parametrize(
    ("format", "subtype", "rate"),
    [
        ("WAV", "PCM_16", 16_000),
        ("WAV", "ULAW", 8000),
        ("WAV", "ALAW", 8000),
        ("WAV", "FLOAT", 48_000),
        ("WAVEX", "PCM_24", 44_100),
        ("FLAC", None, 22_050),
    ],
)
async def test_a_recording_reads_alike_however_it_was_saved(format, subtype, rate):
    agent = channel((0, 1, HELLO), (4, 1, REFUND), (7, 1, FORBIDDEN), rate=rate)
    customer = channel((2, 1, REFUND), rate=rate)
    entries = await written(saved(agent, customer, rate=rate, format=format, subtype=subtype))
    assert [(each.role, each.content, round(each.start_seconds)) for each in entries] == [
        (ROLE_AGENT, "hello there", 0),
        (ROLE_CUSTOMER, "refund approved", 2),
        (ROLE_AGENT, "refund approved forbidden words", 4),
    ]


async def test_a_recording_that_was_streamed_needs_no_length_in_its_header():
    data = bytearray(saved(AGENT, CUSTOMER))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert len(await written(bytes(data))) == 2


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (saved(AGENT), "is mono"),
        (saved(AGENT, CUSTOMER, AGENT), "has 3 channels"),
        (saved(AGENT + CUSTOMER, (AGENT + CUSTOMER) // 2), "hold the same sound"),
        (saved(silence(8), CUSTOMER), "no speech on the agent's channel"),
        (saved(AGENT + CUSTOMER, silence(8)), "no speech on the customer's channel"),
        (saved(AGENT, CUSTOMER)[:300_000], "cut short"),
        (saved(AGENT, CUSTOMER, format="FLAC")[:-3000], "not a whole WAV or FLAC"),
        (saved(AGENT, CUSTOMER, format="MP3"), "converts other audio"),
        (saved(AGENT, CUSTOMER, rate=10), "rate is 10 Hz"),
        (b"Agent: hello", "not a whole WAV"),
        (b"", "not a whole WAV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_recording_that_cannot_be_trusted_is_refused_with_the_reason(data, reason):
    with pytest.raises(Invalid, match=reason):
        await written(data)


def flac_that_claims(frames):
    """The length is the low 36 bits of these bytes. Zero means that it is unknown."""
    data = bytearray(saved(AGENT, CUSTOMER, format="FLAC"))
    data[21:26] = (data[21] >> 4 << 36 | frames).to_bytes(5)
    return bytes(data)


def test_a_recording_that_says_it_is_too_long_is_refused_unread():
    with pytest.raises(Invalid, match="longer than 90 minutes"):
        read_channels(flac_that_claims(91 * 60 * 16_000))


def test_a_recording_of_unknown_length_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(recording, "MAX_MINUTES", 0.05)
    monkeypatch.setattr(recording, "_BLOCK_SECONDS", 1)
    with pytest.raises(Invalid, match="longer than"):
        read_channels(flac_that_claims(0))


async def test_only_the_agents_unclear_speech_is_an_error():
    mumbling, coughing = channel((4, 2, MUMBLE)), channel((4, 0.4, MUMBLE))
    assert (await written(saved(AGENT, mumbling)))[-1].content == "[unclear]"
    assert (await written(saved(AGENT + coughing, CUSTOMER)))[-1].content == "[unclear]"
    with pytest.raises(ModelFailed, match=r"between 4\.0 s and 6\.0 s"):
        await written(saved(AGENT + mumbling, CUSTOMER))


async def test_too_few_words_for_the_length_of_the_speech_is_an_error():
    track = Track(16_000)
    with pytest.raises(ModelFailed):
        await Transcriber("ears", lambda _: "Okay.").words(track, [track.add(tone(10), 1)])


async def test_long_speech_is_heard_whole_in_pieces_that_part_between_words():
    track, pieces = Track(16_000), []
    for at in range(12):
        track.add(tone(3.85), at * 4)
    await Transcriber("ears", pieces.append).words(track, [Span(0, 47.85)], math.inf)
    assert sum(map(len, pieces)) == 48 * 16_000
    assert all(len(piece) <= 20 * 16_000 and abs(piece[-80:]).max() < 100 for piece in pieces)
