"""What stands before every method, on either transport: keys, scopes, limits and the log."""

import asyncio
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import structlog

from service_kit import telemetry
from service_kit.access.keys import WORKSPACE_NAME, Keys
from service_kit.access.ledger import Ledger
from service_kit.access.rates import Rates
from service_kit.access.roles import is_service
from service_kit.context import Call, within
from service_kit.serving.capacity import Capacity
from service_kit.usage import metered
from sparring.contract.connection import REQUEST_ID_HEADER, WORKSPACE_HEADER
from sparring.contract.errors import Forbidden, Invalid, SparringError
from sparring.v1.workspace_service_pb2 import Caller

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[A-Za-z0-9._:-]{1,100}")


def new_call(method: str, headers: Mapping[str, str], seconds: float | None = None) -> Call:
    request_id = headers.get(REQUEST_ID_HEADER, "")
    return Call(
        request_id=request_id if _REQUEST_ID.fullmatch(request_id) else secrets.token_hex(8),
        method=method,
        deadline=None if seconds is None else time.monotonic() + seconds,
        authorization=headers.get("authorization", ""),
    )


class Guard:
    def __init__(self, keys: Keys, rates: Rates, ledger: Ledger, calls: int) -> None:
        self.keys = keys
        self.rates = rates
        self.capacity = Capacity(calls)
        self._ledger = ledger

    @contextmanager
    def watching(self, call: Call, headers: Mapping[str, str]) -> Iterator[None]:
        """Meter and log one call. Only a `SparringError` or a cancellation comes out."""
        started, outcome = time.monotonic(), "OK"
        traced = telemetry.span(call.method, headers, request_id=call.request_id)
        with within(call), metered(self._ledger.record), traced:
            try:
                yield
            except asyncio.CancelledError:
                outcome = "CANCELLED"
                raise
            except SparringError as error:
                outcome = error.reason
                raise
            except Exception:
                outcome = SparringError.reason
                log.exception("unexpected error")
                message = f"Something went wrong. The log has it under request {call.request_id}."
                raise SparringError(message) from None
            finally:
                seconds = time.monotonic() - started
                telemetry.count_call(call.method, outcome, seconds)
                log.info(
                    "call",
                    method=call.method,
                    workspace=call.caller.workspace,
                    outcome=outcome,
                    ms=round(seconds * 1000, 1),
                )

    async def authorize(self, call: Call, scope: str, headers: Mapping[str, str]) -> None:
        call.caller = await self.keys.authenticate(call.authorization)
        if scope and scope not in call.caller.scopes:
            whose = f"A {call.caller.role}'s key" if call.caller.role else "This key"
            raise Forbidden(f"{whose} may not do this: it needs the scope {scope}.")
        if (workspace := headers.get(WORKSPACE_HEADER)) and is_service(call.caller):
            if not WORKSPACE_NAME.fullmatch(workspace):
                raise Invalid.field(WORKSPACE_HEADER, "is not a workspace name")
            call.caller = Caller(workspace=workspace, scopes=call.caller.scopes)
