"""Finding calls. A page starts where the last one ended, so late pages cost no more."""

import base64
import struct
from typing import Any

import sqlalchemy as sa

from judge_service.calls.standing import showing
from judge_service.calls.tables import calls, labels, records
from sparring.contract.errors import Invalid
from sparring.v1.call_pb2 import Call
from sparring.v1.call_service_pb2 import GetAgentReportRequest, ListCallsRequest, ListCallsResponse

_PAGE_SIZE = 50
_POSITION = struct.Struct(">qq")


def matching(workspace: str, request: ListCallsRequest | GetAgentReportRequest) -> sa.Select[Any]:
    """The start time and key of each call that a request picks out."""
    labelled = [labels.alias() for _ in request.labels]
    # With a label to go by, its own index has the calls in order.
    lead, key = (labelled[0], "call") if labelled else (calls, "key")
    query = sa.select(lead.c.started_at, lead.c[key]).select_from(calls)
    query = query.where(lead.c.workspace == workspace)
    for table, (name, value) in zip(labelled, request.labels.items(), strict=True):
        query = query.join(table).where(table.c.name == name, table.c.value == value)
    if request.agent:
        query = query.where(calls.c.agent == request.agent)
    if request.HasField("since"):
        query = query.where(lead.c.started_at >= request.since.ToMicroseconds())
    if request.HasField("before"):
        query = query.where(lead.c.started_at < request.before.ToMicroseconds())
    return query


def page(connection: sa.Connection, workspace: str, request: ListCallsRequest) -> ListCallsResponse:
    query = matching(workspace, request)
    position = list(query.selected_columns)
    for column in ("verdict", "review_state", "overridden"):
        if wanted := getattr(request, column):
            query = query.where(calls.c[column] == wanted)
    if request.page_token:
        query = query.where(sa.tuple_(*position) < _position(request.page_token))
    size = request.page_size or _PAGE_SIZE
    found = connection.execute(query.order_by(*map(sa.desc, position)).limit(size + 1)).all()

    keys = [row[-1] for row in found[:size]]
    stored = connection.execute(sa.select(records).where(records.c.call.in_(keys)))
    briefs = {key: _brief(record) for key, record in stored}
    token = base64.urlsafe_b64encode(_POSITION.pack(*found[size - 1])) if found[size:] else b""
    listed = [briefs[key] for key in keys if key in briefs]
    return ListCallsResponse(calls=listed, next_page_token=token.decode().rstrip("="))


def _brief(record: bytes) -> Call:
    call = showing(Call.FromString(record))
    del call.transcript[:], call.scorings[:], call.reviews[:]
    # A message holds all the memory that it ever used, and a copy only what is left.
    return Call.FromString(call.SerializeToString())


def _position(token: str) -> sa.Tuple:
    try:
        numbers = _POSITION.unpack(base64.urlsafe_b64decode(token + "=="))
    except (ValueError, struct.error):
        raise Invalid.field("page_token", "is not one that a page gave") from None
    return sa.tuple_(*(sa.literal(number, sa.BigInteger) for number in numbers))
