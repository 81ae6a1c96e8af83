import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from aiohttp import web

from simulator_service.voice import phone
from simulator_service.voice.phone import Phone
from simulator_service.voice.settings import VoiceSettings
from simulator_service.voice.synthesis import SpeechEndpoint
from sparring.contract.errors import Invalid, ModelFailed, ModelUnavailable
from tests.voice.peer import serving
from tests.voice.tones import by_pitch, silence, tone


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.setattr(phone, "find_spec", lambda name: name)


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [("", "piper:one"), ("piper:two", "piper:two"), ("openai", "openai:alloy")],
)
def test_a_provider_alone_means_its_first_voice(installed, asked, chosen):
    settings = VoiceSettings(piper_voices="one,/voices/two.onnx", speech_base_url="http://tts")
    assert Phone(settings).provider(asked) == chosen


@pytest.mark.parametrize(
    ("asked", "advice"),
    [("piper:../mine.onnx", "one of piper:en_US"), ("openai", "SPARRING_SPEECH_BASE_URL")],
)
def test_only_the_operators_voices_can_be_chosen(installed, asked, advice):
    with pytest.raises(Invalid, match=advice):
        Phone(VoiceSettings()).provider(asked)


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(phone, "find_spec", lambda name: None)
    with pytest.raises(ModelUnavailable, match=r"sparring\[voice\]"):
        Phone(VoiceSettings()).provider("")


def test_the_simulator_starts_without_importing_anything_for_audio():
    code = "import sys, simulator_service.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "simulator_service.voice.phone" in loaded
    assert not {"numpy", "soundfile", "onnxruntime", "torch"} & set(loaded)


def streamed_wav(samples, rate=24_000):
    """As OpenAI sends it: at 24 kHz, with no lengths in its header."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="WAV")
    data = bytearray(file.getvalue())
    data[4:8] = data[40:44] = b"\xff" * 4
    return bytes(data)


async def spoken(requests, **response):
    async def speak(request):
        requests.append((request.path, request.headers["authorization"], await request.json()))
        return web.Response(**response)

    async with serving(speak) as address:
        return await SpeechEndpoint(f"http://{address}/v1", "key", "tts-1", "nova").say(
            "Hi", 16_000
        )


async def test_an_endpoints_speech_is_resampled_and_trimmed():
    requests, padding = [], silence(0.5, 24_000)
    wav = streamed_wav(np.concatenate([padding, tone(1, rate=24_000), padding]))
    sound = await spoken(requests, body=wav)
    assert (by_pitch(sound), round(len(sound) / 16_000, 1)) == ("hello there", 1)
    body = {"model": "tts-1", "voice": "nova", "input": "Hi", "response_format": "wav"}
    assert requests == [("/v1/audio/speech", "Bearer key", body)]


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        ({"status": 401}, "refused the provider key"),
        ({"status": 307, "headers": {"location": "/elsewhere"}}, "HTTP 307"),
        ({"text": "{}"}, "did not answer with a WAV"),
        ({"body": streamed_wav(silence(1))}, "made no sound"),
        ({"body": streamed_wav(tone(1), rate=1)}, "over 10 minutes"),
        ({"body": bytes(2**25 + 1)}, "over 32 MB"),
    ],
)
async def test_an_endpoint_that_gives_no_speech_is_an_error(response, reason):
    requests = []
    with pytest.raises(ModelFailed, match=reason):
        await spoken(requests, **response)
    assert len(requests) == 1
