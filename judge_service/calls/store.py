"""Reading and writing one call's record."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from judge_service.calls.standing import review_state, standing_score
from judge_service.calls.tables import calls, labels, records, results
from service_kit.storage.database import Database
from sparring.contract.errors import NotFound, quoted
from sparring.v1.call_pb2 import Call
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_UNDECIDED, VERDICT_PASS

Change = Callable[[Call | None], Call]

_FIND = (
    sa.select(calls.c.key)
    .where(calls.c.workspace == sa.bindparam("workspace"))
    .where(calls.c.id == sa.bindparam("id"))
)
_RECORD = sa.select(records.c.record).where(records.c.call == sa.bindparam("key"))


def existing(call: Call | None, call_id: str) -> Call:
    if call is None:
        raise _not_found(call_id)
    return call


def _not_found(call_id: str) -> NotFound:
    return NotFound(f"There is no call {quoted(call_id, 200)}.")


def load(connection: sa.Connection, key: int | None) -> Call | None:
    record = None if key is None else connection.scalar(_RECORD, {"key": key})
    return None if record is None else Call.FromString(record)


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, workspace: str, call_id: str) -> Call | None:
        name = {"workspace": workspace, "id": call_id}
        return await self._database.read(lambda reader: load(reader, reader.scalar(_FIND, name)))

    async def change(self, workspace: str, call_id: str, change: Change) -> Call:
        """Store what `change` makes of the call as it is now, with no other writer in between."""

        def write(connection: sa.Connection) -> Call:
            locked = _FIND.with_for_update()
            key = connection.scalar(locked, {"workspace": workspace, "id": call_id})
            call = change(load(connection, key))
            save(connection, workspace, call, key)
            return call

        return await self._database.write(write)

    async def delete(self, workspace: str, call_id: str) -> None:
        named = calls.delete().where(calls.c.workspace == workspace, calls.c.id == call_id)
        deleted = await self._database.write(lambda connection: connection.execute(named).rowcount)
        # Even with nothing to delete: this may be the retry of a delete that got no further.
        await self._database.scrub()
        if not deleted:
            raise _not_found(call_id)


def call_row(workspace: str, call: Call) -> dict[str, Any]:
    return {
        "workspace": workspace,
        "id": call.id,
        "agent": call.agent,
        "started_at": call.started_at.ToMicroseconds(),
        "created_at": call.created_at.ToMicroseconds(),
        "verdict": standing_score(call.scorings[-1]).verdict,
        "review_state": review_state(call, len(call.scorings)),
        "overridden": call.scorings[-1].HasField("overridden"),
    }


def other_rows(workspace: str, key: int, call: Call) -> dict[sa.Table, list[dict[str, Any]]]:
    place = {"call": key, "workspace": workspace, "started_at": call.started_at.ToMicroseconds()}
    day = call.started_at.ToDatetime().toordinal()
    reported = {"call": key, "workspace": workspace, "agent": call.agent, "day": day}
    return {
        records: [{"call": key, "record": call.SerializeToString()}],
        labels: [{"name": name, "value": value, **place} for name, value in call.labels.items()],
        results: [result | reported for result in _results(call)],
    }


def save(connection: sa.Connection, workspace: str, call: Call, key: int | None = None) -> None:
    """`key` is the row that the call has already."""
    row = call_row(workspace, call)
    if key is None:
        key = connection.execute(calls.insert().returning(calls.c.key), row).scalar_one()
    else:
        connection.execute(calls.update().where(calls.c.key == key), row)
        for table in (records, labels, results):
            connection.execute(table.delete().where(table.c.call == key))
    for table, rows in other_rows(workspace, key, call).items():
        if rows:
            connection.execute(table.insert(), rows)


def _results(call: Call) -> list[dict[str, Any]]:
    latest: dict[str, dict[str, Any]] = {}
    for score in map(standing_score, call.scorings):
        latest[score.fingerprint] = {
            "is_total": True,
            "points": score.overall_score,
            "passed": int(score.verdict == VERDICT_PASS),
            "undecided": int(any(each.outcome == OUTCOME_UNDECIDED for each in score.criteria)),
        }
        for criterion in score.criteria:
            latest[criterion.fingerprint] = {
                "is_total": False,
                "points": criterion.score if criterion.HasField("score") else None,
                "passed": int(criterion.outcome == OUTCOME_MET),
                "undecided": int(criterion.outcome == OUTCOME_UNDECIDED),
            }
    return [{"fingerprint": name, **row} for name, row in latest.items()]
