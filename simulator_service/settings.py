"""The simulator's own settings."""

from pydantic import DirectoryPath, Field, SecretStr, field_validator

from service_kit.embedded.speaker import DEFAULT_SPEAKER_MODEL
from service_kit.settings import Effort, Names, Port
from simulator_service.gate.settings import GateSettings
from simulator_service.runs.settings import RunSettings
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.connection import Address
from sparring.contract.errors import Invalid


class SimulatorSettings(GateSettings, RunSettings, VoiceSettings):
    grpc_port: Port = 50051
    http_port: Port | None = 8080
    judge_url: str = Field("grpc://127.0.0.1:50052", validation_alias="JUDGE_API_BASE_URL")
    judge_token: SecretStr | None = Field(None, validation_alias="JUDGE_API_TOKEN")

    customer_model: str | None = None
    customer_effort: Effort = "low"
    models: Names | None = None
    chat_model: str = DEFAULT_SPEAKER_MODEL
    presets_dir: DirectoryPath | None = None

    @field_validator("judge_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        try:
            Address.parse(url)
        except Invalid as error:
            raise ValueError(error.message) from None
        return url
