"""The settings for voice runs and recordings."""

from pydantic import Field, SecretStr

from service_kit.settings import Names, Settings

DEFAULT_WHISPER_MODEL = "openai/whisper-small"


class VoiceSettings(Settings):
    whisper_model: str = DEFAULT_WHISPER_MODEL
    piper_voices: Names = Field(["en_US-ljspeech-medium", "en_US-john-medium"], min_length=1)
    """Names in `rhasspy/piper-voices`, or paths of `.onnx` files. The default is first."""
    speech_base_url: str | None = None
    """An OpenAI-compatible server, which turns on the `openai` provider."""
    speech_api_key: SecretStr | None = None
    speech_model: str = "tts-1"
    speech_voices: Names = Field(["alloy"], min_length=1)

    voice_pause_seconds: float = Field(1.2, ge=0.7)
    """The silence that ends the agent's turn."""
    voice_turn_seconds: float = Field(120, gt=0)
    """The longest that the agent may speak for, and the most audio that it may send ahead."""
