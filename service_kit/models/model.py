"""A back end made dependable: throttled, timed, and retried within the caller's deadline."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, TypeVar

import structlog
import tenacity

from service_kit.context import current_call
from service_kit.models.prompt import Backend, Overloaded, Prompt, Reply, Transient, Unusable
from service_kit.models.throttle import LONGEST_PAUSE_SECONDS, Throttle
from service_kit.telemetry import span
from sparring.contract.errors import ModelFailed

log = structlog.get_logger()

T = TypeVar("T")

_ATTEMPTS = 3
_ATTEMPTS_WHEN_OVERLOADED = 6
_back_off = tenacity.wait_random_exponential(multiplier=0.5, max=8)


class Listener(Protocol):
    """Takes an answer as it is written."""

    def hear(self, piece: str) -> None: ...

    def start_over(self) -> bool:
        """Forget what was heard, or return False if some of it has already been passed on."""


class Model:
    def __init__(self, backend: Backend, concurrency: int, timeout: float) -> None:
        self.backend = backend
        self._throttle = Throttle(concurrency)
        self._timeout = timeout

    async def ask(
        self, prompt: Prompt, read: Callable[[Reply], T], listener: Listener | None = None
    ) -> T:
        """Return what `read` makes of the reply. If that is `Unusable`, ask once more."""
        try:
            return read(await self._send(prompt, listener))
        except Unusable as error:
            _log_unusable(prompt, error)
            if listener and not listener.start_over():
                raise _gave_up(prompt, error) from None
            again = _with_correction(prompt, error)
        try:
            return read(await self._send(again, listener))
        except Unusable as error:
            _log_unusable(prompt, error)
            raise _gave_up(prompt, error) from None

    async def _send(self, prompt: Prompt, listener: Listener | None) -> Reply:
        """Most calls succeed at once, and are spared the cost of setting up for retries."""
        try:
            return await self._attempt(prompt, listener)
        except Transient as failure:
            return await self._retry(prompt, listener, [failure])

    async def _retry(
        self, prompt: Prompt, listener: Listener | None, uncounted: list[Transient]
    ) -> Reply:
        async def attempt() -> Reply:
            if uncounted:
                raise uncounted.pop()
            return await self._attempt(prompt, listener)

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(
                lambda error: (
                    isinstance(error, Transient) and (not listener or listener.start_over())
                )
            ),
            wait=_wait,
            stop=_stop,
            reraise=True,
        )
        return await retrying(attempt)

    async def _attempt(self, prompt: Prompt, listener: Listener | None) -> Reply:
        call = current_call()
        try:
            async with (
                self._throttle.slot((call.caller.workspace, call.method)),
                asyncio.timeout(self._timeout),
            ):
                with span("model", model=prompt.model):
                    return await self.backend.send(prompt, listener.hear if listener else None)
        except TimeoutError:
            log.warning("model call timed out", model=prompt.model)
            raise ModelFailed(f"{prompt.model} gave no answer in {self._timeout:g} s.") from None
        except Unusable:
            raise
        except ModelFailed as error:
            # After the colon come the provider's own words, which may quote the request.
            log.warning("model call failed", why=error.message.partition(": ")[0])
            raise


def _failure(state: tenacity.RetryCallState) -> Transient:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Transient)
    return error


def _wait(state: tenacity.RetryCallState) -> float:
    return _failure(state).retry_after or _back_off(state)


def _stop(state: tenacity.RetryCallState) -> bool:
    attempts = _ATTEMPTS_WHEN_OVERLOADED if isinstance(_failure(state), Overloaded) else _ATTEMPTS
    left = current_call().seconds_left()
    patience = LONGEST_PAUSE_SECONDS if left is None else min(left, LONGEST_PAUSE_SECONDS)
    return state.attempt_number >= attempts or state.upcoming_sleep > patience


def _with_correction(prompt: Prompt, error: Unusable) -> Prompt:
    """Tell a model that answers to a schema what was wrong. A free-text prompt is not ours."""
    if not prompt.schema:
        return prompt
    *earlier, last = prompt.messages
    correction = f"A first answer was discarded because {error.message}. Answer again, in full."
    return replace(prompt, messages=[*earlier, replace(last, parts=[*last.parts, correction])])


def _log_unusable(prompt: Prompt, error: Unusable) -> None:
    log.warning("model answer unusable", model=prompt.model, why=error.message)


def _gave_up(prompt: Prompt, error: Unusable) -> Unusable:
    return type(error)(f"{prompt.model} gave no usable answer: {error.message}.")
