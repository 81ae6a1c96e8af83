"""The judge's own settings."""

from pydantic import AliasChoices, Field, SecretStr

from judge_service.calls.settings import CallSettings
from judge_service.scoring.embedded import DEFAULT_SCREEN_MODEL
from service_kit.settings import Effort, Names, Port, Settings


class JudgeSettings(Settings, CallSettings):
    grpc_port: Port = Field(50052, validation_alias="SPARRING_JUDGE_PORT")
    http_port: Port | None = Field(None, validation_alias="SPARRING_JUDGE_HTTP_PORT")
    metrics_port: Port | None = Field(None, validation_alias="SPARRING_JUDGE_METRICS_PORT")
    anthropic_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("JUDGE_ANTHROPIC_API_KEY", "ANTHROPIC_API_KEY")
    )
    judge_model: str | None = None
    judge_models: Names | None = None
    judge_effort: Effort = "medium"
    screen_model: str = DEFAULT_SCREEN_MODEL
    model_timeout_seconds: float = Field(300, gt=0)
