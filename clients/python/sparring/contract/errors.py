"""One error hierarchy. Services raise these, and the SDK raises them again for the caller."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self


@dataclass(frozen=True, slots=True)
class Violation:
    """A rule that a field breaks. `field` is a path such as `rubric[0].weight`, or empty."""

    field: str
    description: str

    def __str__(self) -> str:
        return f"{self.field}: {self.description}" if self.field else self.description


class SparringError(Exception):
    """A failure whose message is safe to show to the caller."""

    reason: ClassVar[str] = "INTERNAL"
    grpc_status: ClassVar[str] = "INTERNAL"
    http_status: ClassVar[int] = 500

    def __init__(
        self,
        message: str,
        *,
        violations: Sequence[Violation] = (),
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.violations = tuple(violations)
        self.retry_after = retry_after


class Invalid(SparringError):
    """The input breaks a rule."""

    reason, grpc_status, http_status = "VALIDATION_ERROR", "INVALID_ARGUMENT", 422

    @classmethod
    def of(cls, violations: Sequence[Violation]) -> Self:
        return cls("; ".join(map(str, violations)), violations=violations)

    @classmethod
    def field(cls, field: str, description: str) -> Self:
        return cls.of([Violation(field, description)])


class Unauthenticated(SparringError):
    """The key is missing, unknown or revoked."""

    reason, grpc_status, http_status = "UNAUTHENTICATED", "UNAUTHENTICATED", 401


class Forbidden(SparringError):
    """The key's role or scopes do not allow the call."""

    reason, grpc_status, http_status = "FORBIDDEN", "PERMISSION_DENIED", 403


class NotFound(SparringError):
    """The id is unknown in the caller's workspace."""

    reason, grpc_status, http_status = "NOT_FOUND", "NOT_FOUND", 404


class Conflict(SparringError):
    """The resource is not in a state that allows the call."""

    reason, grpc_status, http_status = "CONFLICT", "FAILED_PRECONDITION", 409


class RateLimited(SparringError):
    """A rate limit or the service's capacity is used up. Try again after `retry_after` seconds."""

    reason, grpc_status, http_status = "RATE_LIMITED", "RESOURCE_EXHAUSTED", 429


class ModelUnavailable(SparringError):
    """No model is configured. Nothing was spent."""

    reason, grpc_status, http_status = "LLM_UNAVAILABLE", "FAILED_PRECONDITION", 503


class ModelFailed(SparringError):
    """The model failed, or gave no usable answer."""

    reason, grpc_status, http_status = "AI_ERROR", "UNAVAILABLE", 502


class JudgeUnavailable(SparringError):
    """The judge is down, or refuses the simulator's key."""

    reason, grpc_status, http_status = "JUDGE_UNAVAILABLE", "UNAVAILABLE", 503


class Unavailable(SparringError):
    """The service, or its database or Redis, cannot be reached."""

    reason, grpc_status, http_status = "UNAVAILABLE", "UNAVAILABLE", 503


class DeadlineExceeded(SparringError):
    """The call ran past its deadline."""

    reason, grpc_status, http_status = "DEADLINE_EXCEEDED", "DEADLINE_EXCEEDED", 504


def quoted(text: object, limit: int = 60) -> str:
    """The caller's own value, short and on one line, for use in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[:limit] + "…")
