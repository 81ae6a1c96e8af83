"""Errors to and from `google.rpc.Status`."""

from typing import Any

import grpc
from google.protobuf.message import Message
from google.rpc import code_pb2, error_details_pb2, status_pb2

from sparring.contract import errors
from sparring.contract.errors import SparringError, Violation

DOMAIN = "sparring"
_TRAILER = "grpc-status-details-bin"
# gRPC drops a status whose trailers pass 8 KB, and the message is sent twice, once percent-encoded.
_MESSAGE_BYTES = 900
_VIOLATIONS = 8
_VIOLATION_BYTES = 220

_BY_REASON = {kind.reason: kind for kind in SparringError.__subclasses__()}
_BY_CODE: dict[grpc.StatusCode, type[SparringError]] = {
    grpc.StatusCode.DEADLINE_EXCEEDED: errors.DeadlineExceeded,
    grpc.StatusCode.UNAVAILABLE: errors.Unavailable,
    grpc.StatusCode.CANCELLED: errors.Unavailable,
    # Our own rate limits carry details. Without them, this is gRPC refusing an oversized message.
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.Invalid,
}


def to_status(error: SparringError, request_id: str) -> status_pb2.Status:
    details: list[Message] = [
        error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN),
        error_details_pb2.RequestInfo(request_id=request_id),
    ]
    if error.violations:
        bad_request = error_details_pb2.BadRequest()
        for violation in error.violations[:_VIOLATIONS]:
            bad_request.field_violations.add(
                field=_clip(violation.field, _VIOLATION_BYTES),
                description=_clip(violation.description, _VIOLATION_BYTES),
            )
        details.append(bad_request)
    if error.retry_after is not None:
        retry = error_details_pb2.RetryInfo()
        retry.retry_delay.FromMilliseconds(round(error.retry_after * 1000))
        details.append(retry)

    code = code_pb2.Code.Value(error.grpc_status)
    status = status_pb2.Status(code=code, message=_clip(error.message, _MESSAGE_BYTES))
    for detail in details:
        status.details.add().Pack(detail)
    return status


def from_status(status: status_pb2.Status) -> SparringError:
    info = error_details_pb2.ErrorInfo()
    bad_request = error_details_pb2.BadRequest()
    retry = error_details_pb2.RetryInfo()
    for detail in status.details:
        for known in (info, bad_request, retry):
            detail.Unpack(known)
    return _BY_REASON.get(info.reason, SparringError)(
        status.message,
        violations=[Violation(bad.field, bad.description) for bad in bad_request.field_violations],
        retry_after=retry.retry_delay.ToMilliseconds() / 1000 if retry.ListFields() else None,
    )


def from_rpc_error(failure: Any) -> SparringError:
    """The error behind a failed call, sync or async."""
    for key, value in failure.trailing_metadata() or ():
        if key == _TRAILER:
            return from_status(status_pb2.Status.FromString(value))
    return _BY_CODE.get(failure.code(), SparringError)(failure.details() or failure.code().name)


def _clip(text: str, size: int) -> str:
    encoded = text.encode(errors="replace")
    return encoded[:size].decode(errors="ignore") + ("…" if len(encoded) > size else "")
