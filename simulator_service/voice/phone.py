"""The way in to voice. It is light: the audio code and the models load at the first call."""

from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from service_kit.embedded.worker import in_worker
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.errors import Invalid, ModelUnavailable, quoted
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.scenario_pb2 import Scenario

if TYPE_CHECKING:
    from simulator_service.voice.call import Call
    from simulator_service.voice.synthesis import Voice

_PACKAGES = ("faster_whisper", "soundfile", "soxr", "torch", "transformers")


def require_voice(*more: str) -> None:
    """Fail unless the packages are installed. It imports none of them."""
    if missing := [name for name in (*_PACKAGES, *more) if find_spec(name) is None]:
        raise ModelUnavailable(
            f"Speech needs the `voice` extra ({', '.join(missing)} not found). "
            "Install `sparring[voice]` where the simulator runs."
        )


class Phone:
    def __init__(self, settings: VoiceSettings) -> None:
        self._settings = settings
        self._voices = {
            f"piper:{Path(voice).name.removesuffix('.onnx')}": voice
            for voice in settings.piper_voices
        }
        if settings.speech_base_url:
            self._voices |= {f"openai:{voice}": voice for voice in settings.speech_voices}
        self._voice = cache(self._load_voice)

    def provider(self, name: str) -> str:
        """The full name of a `tts_provider`, such as `piper:en_US-john-medium`, if it can be used.

        A provider alone means its first voice, and no name means Piper's.
        """
        wanted = name or "piper"
        found = next((each for each in self._voices if wanted in (each, _provider(each))), None)
        if found is None:
            choices = f"one of {', '.join(self._voices)}"
            if _provider(name) == "openai" and not self._settings.speech_base_url:
                choices = "set up: the operator can set SPARRING_SPEECH_BASE_URL"
            raise Invalid.field("tts_provider", f"{quoted(name)} is not {choices}")
        require_voice(*(["piper"] if _provider(found) == "piper" else []))
        return found

    async def prepare(self, spec: AgentSpec, scenario: Scenario, provider: str) -> "Call":
        """A call that is ready to play, to a socket that the caller has checked."""
        return await in_worker(partial(self._prepare, spec, scenario, self.provider(provider)))

    def _prepare(self, spec: AgentSpec, scenario: Scenario, provider: str) -> "Call":
        from simulator_service.voice.call import Call
        from simulator_service.voice.recognition import ears

        classify, transcriber = ears(self._settings.whisper_model)
        return Call(spec, scenario, self._settings, self._voice(provider), classify, transcriber)

    def _load_voice(self, provider: str) -> "Voice":
        from simulator_service.voice.synthesis import Piper, SpeechEndpoint

        settings, voice = self._settings, self._voices[provider]
        if _provider(provider) == "piper" or not settings.speech_base_url:
            return Piper(voice)
        key = settings.speech_api_key.get_secret_value() if settings.speech_api_key else None
        return SpeechEndpoint(settings.speech_base_url, key, settings.speech_model, voice)


def _provider(name: str) -> str:
    return name.partition(":")[0]
