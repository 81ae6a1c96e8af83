"""An HTTP request as a message: its JSON body, path and query."""

from typing import Any

import jiter
from google.protobuf.message import Message
from starlette.datastructures import QueryParams
from starlette.requests import Request

from service_kit.serving.capacity import OnBytes
from service_kit.serving.garbage import count_received
from sparring.contract.connection import MAX_REQUEST_BYTES
from sparring.contract.errors import Invalid
from sparring.contract.from_json import Spelled, from_dict

_MAX_VALUES = 500_000
_BOOLEANS = {"true": Spelled("true", True), "false": Spelled("false", False)}


async def read_message(
    request: Request, kind: type[Message], body_field: str, on_bytes: OnBytes
) -> Message:
    """`body_field` is `*` for the whole message, a field's name, or empty for no body."""
    data = {} if body_field == "*" else _from_query(request.query_params, kind)
    if body_field:
        body = await _read_json(request, on_bytes)
        data = body if body_field == "*" else data | {body_field: body}
    message = from_dict(data, kind)
    if request.path_params:
        message.MergeFrom(from_dict(request.path_params, kind))
    return message


async def _read_json(request: Request, on_bytes: OnBytes) -> Any:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        count_received(len(chunk))
        on_bytes(len(chunk))
        if len(body) > MAX_REQUEST_BYTES:
            raise Invalid(f"The request is larger than {MAX_REQUEST_BYTES // 2**20} MB.")
    # Each value costs far more memory than its few bytes, so they are counted before parsing.
    if sum(map(body.count, b"[{,")) > _MAX_VALUES:
        raise Invalid(f"The request has more than {_MAX_VALUES:,} commas and brackets.")
    try:
        return jiter.from_json(bytes(body or b"{}"), allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None


def _from_query(query: QueryParams, kind: type[Message]) -> dict[str, Any]:
    """A list repeats its name, and a map's entry is written `labels.team=north`."""
    descriptor: Any = kind.DESCRIPTOR
    lists = {
        name
        for field in descriptor.fields
        for name in (field.name, field.json_name)
        if field.is_repeated
    }
    data: dict[str, Any] = {}
    for name in query:
        values = [_BOOLEANS.get(value, value) for value in query.getlist(name)]
        field, dotted, key = name.partition(".")
        if (len(values) > 1 and name not in lists) or (dotted and field in query):
            raise Invalid.field(field, "is given twice")
        if dotted:
            data.setdefault(field, {})[key] = values[0]
        else:
            data[name] = values if name in lists else values[0]
    return data
