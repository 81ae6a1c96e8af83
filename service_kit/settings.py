"""The settings that both services take, from `SPARRING_*` environment variables."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import limits
import sqlalchemy as sa
from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from service_kit.embedded.entailment import DEFAULT_ENTAILMENT_MODEL
from sparring.contract.connection import is_loopback
from sparring.contract.errors import Invalid

Effort = Literal["low", "medium", "high", "xhigh", "max"]
UNLIMITED = "off"


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _rate(value: str) -> str:
    if value != UNLIMITED and len(limits.parse_many(value)) > 1:
        raise ValueError("must be one rate, such as 600/minute")
    return value


def _trim(value: Any) -> Any:
    """A secret mounted from a file often ends in a line break, which no header may hold."""
    return value.strip() if isinstance(value, str) else value


def _redis(url: SecretStr) -> SecretStr:
    with suppress(ValueError):
        parts = urlsplit(url.get_secret_value())
        if parts.scheme in ("redis", "rediss", "redis+unix") and parts.port != 0:
            return url
    raise ValueError("must be like redis://host:6379 or rediss://host:6379")


Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Rate = Annotated[str, AfterValidator(_rate)]
Secret = Annotated[SecretStr, BeforeValidator(_trim)]
Port = Annotated[int, Field(ge=0, le=65535)]


class StoreSettings(BaseSettings):
    """Where state lives."""

    model_config = SettingsConfigDict(
        env_prefix="SPARRING_",
        env_ignore_empty=True,
        env_parse_none_str="none",
        hide_input_in_errors=True,
    )

    home: Path = Field(default_factory=lambda: user_data_path("sparring"))
    database_url: Secret | None = None
    keys_database_url: Secret | None = None

    def database_url_for(self, store: str) -> str:
        """Each store has its own SQLite file in the home folder, unless a URL is set."""
        if url := (self.keys_database_url if store == "keys" else None) or self.database_url:
            return url.get_secret_value()
        home = self.home.expanduser().resolve()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise Invalid(f"SPARRING_HOME: {home} cannot be a folder: {error.strerror}") from None
        return sa.URL.create("sqlite", database=f"{home / store}.db").render_as_string()


class Settings(StoreSettings):
    host: str = "127.0.0.1"
    grpc_port: Port = 0
    http_port: Port | None = None
    metrics_port: Port | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    behind_tls_proxy: bool = False
    max_calls: int = Field(4000, gt=0)
    shutdown_seconds: float = Field(30, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    transient: bool = False
    """Started for one command, so nothing is loaded ahead of its first use."""

    redis_url: Annotated[Secret, AfterValidator(_redis)] | None = None
    rate_limits: bool = True
    rate_reads: Rate = "6000/minute"
    rate_generation: Rate = "600/minute"
    rate_runs: Rate = "600/minute"
    rate_calls: Rate = "6000/minute"
    rate_simulate: Rate = "2/minute"
    rate_judge: Rate = "6000/minute"

    backend: Literal["claude", "openai", "embedded"] = "claude"
    anthropic_api_key: Secret | None = Field(None, validation_alias="ANTHROPIC_API_KEY")
    openai_base_url: str | None = None
    openai_api_key: Secret | None = None
    model_concurrency: int = Field(1000, gt=0)
    model_timeout_seconds: float = Field(60, gt=0)
    entailment_model: str = DEFAULT_ENTAILMENT_MODEL

    @model_validator(mode="after")
    def _is_encrypted_beyond_loopback(self) -> Self:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise ValueError("SPARRING_TLS_CERT and SPARRING_TLS_KEY go together")
        if not (is_loopback(self.host) or self.tls_cert or self.behind_tls_proxy):
            raise ValueError(
                f"listening on {self.host} needs SPARRING_TLS_CERT and SPARRING_TLS_KEY, "
                "or SPARRING_BEHIND_TLS_PROXY=true if a proxy ends TLS"
            )
        return self
