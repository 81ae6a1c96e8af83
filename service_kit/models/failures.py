"""What a provider's HTTP status means for the caller."""

from collections.abc import Mapping

from service_kit.models.prompt import Overloaded, Transient
from sparring.contract.errors import ModelFailed

_HINTS = {
    401: "it refused the provider key",
    402: "the account is out of credit",
    403: "the provider key may not use it",
    404: "the provider does not know this model",
    413: "the request is too large for it",
}


def failure(model: str, status: int, headers: Mapping[str, str], detail: str = "") -> ModelFailed:
    if status in (429, 503, 529):
        message = f"{model} is rate-limited or overloaded (HTTP {status})."
        return Overloaded(message, retry_after=retry_after(headers))
    if status in (408, 409) or status >= 500:
        return Transient(f"{model} failed (HTTP {status}).")
    reason = _HINTS.get(status) or detail[:300] or "it refused the request"
    return ModelFailed(f"{model} failed (HTTP {status}): {reason}")


def unreachable(model: str) -> Transient:
    return Transient(f"The connection to {model} failed.")


def retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    return float(seconds) if seconds.replace(".", "", 1).isdecimal() else None
