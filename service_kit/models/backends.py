"""Which chat back end the settings ask for. Nothing ever falls back to another."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from service_kit.models.model import Model
from service_kit.models.prompt import Backend
from service_kit.settings import Settings
from sparring.contract.errors import Invalid, ModelUnavailable, quoted

CLAUDE_MODELS = (
    "claude-haiku-5-5",
    "claude-haiku-4-5",
    "claude-sonnet-5-6",
    "claude-sonnet-5-5",
    "claude-sonnet-5",
    "claude-sonnet-4-6",
    "claude-opus-5-6",
    "claude-opus-5-5",
    "claude-opus-5",
    "claude-opus-4-8",
)


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[Model | None]:
    """None when the back end is the embedded one, or has no key."""
    if (backend := _backend(settings)) is None:
        yield None
        return
    try:
        yield Model(backend, settings.model_concurrency, settings.model_timeout_seconds)
    finally:
        await backend.close()


def no_model(service: str) -> ModelUnavailable:
    return ModelUnavailable(
        f"The {service} has no model. Set ANTHROPIC_API_KEY, or use --local for embedded models."
    )


def offered(
    settings: Settings, default: str | None, claude_default: str, others: Sequence[str] | None
) -> list[str]:
    """The models that a request may name, the default first."""
    if settings.backend == "claude":
        default, others = default or claude_default, CLAUDE_MODELS if others is None else others
    if not default:
        raise Invalid(
            "SPARRING_BACKEND=openai needs SPARRING_CUSTOMER_MODEL and SPARRING_JUDGE_MODEL."
        )
    return list(dict.fromkeys([default, *(others or ())]))


def choose(requested: str, models: Sequence[str], field: str) -> str:
    """The model that a request names, with or without its provider, or else the default."""
    if not requested:
        return models[0]
    for name in (
        requested,
        requested.removeprefix("anthropic/"),
        requested.removeprefix("openai/"),
    ):
        if name in models:
            return name
    raise Invalid.field(field, f"must be one of {', '.join(models)}, not {quoted(requested)}")


def _backend(settings: Settings) -> Backend | None:
    # Each SDK takes about a second to import, so only the one in use is.
    if settings.backend == "claude" and settings.anthropic_api_key:
        from service_kit.models.claude import Claude

        return Claude(settings.anthropic_api_key.get_secret_value())
    if settings.backend == "openai":
        from service_kit.models.openai_compatible import OpenAICompatible

        if not settings.openai_base_url:
            raise Invalid("SPARRING_BACKEND=openai needs SPARRING_OPENAI_BASE_URL.")
        key = settings.openai_api_key
        return OpenAICompatible(settings.openai_base_url, key.get_secret_value() if key else None)
    return None
