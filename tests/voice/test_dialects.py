import base64
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator_service.conversation import AgentFailed
from simulator_service.voice.audio import from_mulaw, to_mulaw
from simulator_service.voice.dialects import Clear, Mark, Pcm, Twilio


def test_mulaw_is_g711():
    assert from_mulaw(b"\xff\x80\x00\xef").tolist() == [0, 32124, -32124, 132]
    assert to_mulaw(np.array([0, 32767, -32768], np.int16)) == b"\xff\x80\x00"


def test_every_sample_survives_mulaw_to_within_its_step():
    samples = np.arange(-(2**15), 2**15)
    error = abs(from_mulaw(to_mulaw(samples.astype(np.int16))) - samples)
    assert (error <= abs(samples) / 16 + 8).all()


def test_twilio_messages_have_the_documented_fields():
    twilio = Twilio({"a": "b"})
    silence = np.zeros(160, np.int16)
    sent = [*twilio.opening(), twilio.frame(silence), twilio.frame(silence)]
    sent += [twilio.played(Mark("done")), *twilio.closing()]
    connected, start, _, media, mark, stop = map(json.loads, sent)
    stream, call = start["streamSid"], stop["stop"]

    assert connected == {"event": "connected", "protocol": "Call", "version": "1.0.0"}
    assert re.fullmatch(r"MZ\w{32}AC\w{32}CA\w{32}", stream + call["accountSid"] + call["callSid"])
    assert start["start"] == call | {
        "streamSid": stream,
        "tracks": ["inbound"],
        "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1},
        "customParameters": {"a": "b"},
    }
    payload = base64.b64encode(b"\xff" * 160).decode()
    assert media == {
        "event": "media",
        "sequenceNumber": "3",
        "streamSid": stream,
        "media": {"track": "inbound", "chunk": "2", "timestamp": "20", "payload": payload},
    }
    assert (mark["event"], mark["mark"], mark["streamSid"]) == ("mark", {"name": "done"}, stream)


@pytest.mark.parametrize(
    "message",
    [
        {"event": "media"},
        {"event": "media", "media": {"payload": 7}},
        {"event": "media", "media": {"payload": "a"}},
        {"event": "mark", "mark": {"name": "n" * 2000}},
        {"event": "clear", "streamSid": "another"},
        {"type": "audio"},
    ],
)
def test_what_twilio_would_not_play_is_an_error(message):
    twilio = Twilio({})
    stream = json.loads(twilio.opening()[1])["streamSid"]
    with pytest.raises(AgentFailed):
        twilio.read(json.dumps({"streamSid": stream} | message))


@given(st.lists(st.binary(max_size=9)))
def test_pcm_may_be_split_inside_a_sample(messages):
    pcm, whole = Pcm(16_000), b"".join(messages)
    assert b"".join(pcm.read(each).tobytes() for each in messages) == whole[: len(whole) // 2 * 2]


@pytest.mark.parametrize("text", ["", "[1]", "7", '{"transcript": "hi"}', "[" * 100_000])
def test_pcm_passes_over_text_that_is_no_command(text):
    assert Pcm(16_000).read(text) is None
    assert Pcm(16_000).read('{"event": "clear"}') == Clear()
