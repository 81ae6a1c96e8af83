"""Text to speech: a Piper voice on the CPU, or any server with OpenAI's speech endpoint."""

import asyncio
import io
import json
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Protocol

import httpx2
import numpy as np
import openai
import soundfile

from service_kit.embedded.worker import checkpoint, in_worker
from service_kit.models.failures import failure, unreachable
from service_kit.usage import charge
from simulator_service.voice.audio import Samples, from_floats, resampled, trimmed
from sparring.contract.errors import ModelFailed, ModelUnavailable
from sparring.v1.usage_pb2 import Usage

_VOICES = "rhasspy/piper-voices"
_BETWEEN_SENTENCES = 0.15
# Piper peaks at full scale, which would clip once resampled.
_VOLUME = 0.7
_MAX_SPEECH_BYTES = 2**25
_LONGEST_LINE_MINUTES = 10


class Voice(Protocol):
    async def say(self, text: str, rate: int) -> Samples:
        """Speech with no silence at either end, or `ModelFailed`."""


class Piper:
    """A voice by name or path. Making one blocks while it loads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._voice = _load(name)
        from piper import SynthesisConfig

        # Left to vary its delivery, Piper now and then slurs a word, and no two runs sound alike.
        self._steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)

    async def say(self, text: str, rate: int) -> Samples:
        return await in_worker(partial(self._say, text, rate))

    def _say(self, text: str, rate: int) -> Samples:
        own_rate = self._voice.config.sample_rate
        pause = np.zeros(round(_BETWEEN_SENTENCES * own_rate), np.int16)
        sounds = [pause]
        # Piper would read what stands in double brackets as phonemes.
        for sentence in self._voice.synthesize(
            text.replace("[", "(").replace("]", ")"), self._steady
        ):
            checkpoint()
            sounds += [trimmed(from_floats(sentence.audio_float_array * _VOLUME)), pause]
        return _finished(self._name, np.concatenate(sounds), own_rate, rate)


class SpeechEndpoint:
    """Making one blocks, on imports and certificates."""

    def __init__(self, base_url: str, api_key: str | None, model: str, voice: str) -> None:
        self._model = model
        self._voice = voice
        self._speech = openai.AsyncOpenAI(
            base_url=base_url,
            # Given none, the SDK would send this server the OPENAI_API_KEY of the environment.
            api_key=api_key or "none",
            timeout=60,
            # With no connection kept between lines, there is nothing to close.
            default_headers={"connection": "close"},
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False),
        ).audio.speech.with_streaming_response

    async def say(self, text: str, rate: int) -> Samples:
        wav = bytearray()
        try:
            async with self._speech.create(
                model=self._model, voice=self._voice, input=text, response_format="wav"
            ) as response:
                async for piece in response.iter_bytes():
                    wav += piece
                    if len(wav) > _MAX_SPEECH_BYTES:
                        raise ModelFailed(f"{self._model} sent over 32 MB for one line.")
        except openai.APIStatusError as error:
            raise failure(self._model, error.status_code, error.response.headers) from None
        except (openai.APIError, httpx2.HTTPError):
            raise unreachable(self._model) from None
        charge(self._model, Usage(model_calls=1, unpriced=True))
        return await asyncio.to_thread(self._decode, wav, rate)

    def _decode(self, wav: bytearray, rate: int) -> Samples:
        try:
            with soundfile.SoundFile(io.BytesIO(wav)) as file:
                own_rate = file.samplerate
                if file.frames > _LONGEST_LINE_MINUTES * 60 * own_rate:
                    too_long = f"over {_LONGEST_LINE_MINUTES} minutes of sound"
                    raise ModelFailed(f"{self._model} sent {too_long} for one line.")
                sound = file.read(dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            raise ModelFailed(f"{self._model} did not answer with a WAV file.") from None
        return _finished(self._model, from_floats(sound.mean(axis=1)), own_rate, rate)


def _finished(model: str, sound: Samples, own_rate: int, rate: int) -> Samples:
    if not len(speech := trimmed(resampled(sound, own_rate, rate))):
        raise ModelFailed(f"{model} made no sound for the customer's line.")
    return speech


@cache
def _load(name: str) -> Any:
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options = onnxruntime.SessionOptions()
    # Threads that spin while they wait would take the core that keeps the calls' time.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        config = PiperConfig.from_dict(json.loads(_file(name, ".json").read_bytes()))
        session = onnxruntime.InferenceSession(_file(name), options, ["CPUExecutionProvider"])
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(f"The Piper voice {name!r} could not be loaded: {cause}") from error
    voice = PiperVoice(session, config)
    # Its phonemizer loads at the first line, which would stall a call.
    voice.phonemize("a")
    return voice


def _file(name: str, suffix: str = "") -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    if name.endswith(".onnx"):
        return Path(name + suffix).expanduser()
    path = f"{name.partition('_')[0]}/{name.replace('-', '/')}/{name}.onnx{suffix}"
    with suppress(LocalEntryNotFoundError):
        return Path(hf_hub_download(_VOICES, path, local_files_only=True))
    return Path(hf_hub_download(_VOICES, path))
