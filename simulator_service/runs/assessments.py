"""`human_rep` runs, which a person plays for the record, and the table of how they did."""

from collections.abc import Callable, Iterator, Sequence

import sqlalchemy as sa

from service_kit.access.roles import MANAGE_RUNS
from service_kit.usage import add, tally
from simulator_service.conversation import Customer
from simulator_service.runs import lifecycle
from simulator_service.runs.redaction import Redactor
from simulator_service.runs.store import Condition, Record, RunStore
from simulator_service.runs.tables import runs
from sparring.contract.errors import Conflict, Forbidden, Invalid, quoted
from sparring.contract.spreadsheet import csv_line
from sparring.contract.to_json import enum_name
from sparring.v1.conversation_pb2 import STOP_REASON_AGENT_ENDED
from sparring.v1.run_pb2 import (
    RUN_MODE_VOICE,
    RUN_STATUS_RUNNING,
    TARGET_KIND_HUMAN_REP,
    Assessment,
    Run,
)
from sparring.v1.run_service_pb2 import CreateRunRequest, SendRunTurnRequest
from sparring.v1.score_pb2 import VERDICT_PASS, Verdict
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry
from sparring.v1.workspace_service_pb2 import Caller

_NOT_FOR_A_PERSON = ("agent_prompt", "agent_model", "seed", "wait")
_FOR_MANAGERS = ("proxy_model", "agent_opens")
_HEADER = (
    *("person", "scenario", "title", "attempts", "scored", "passes"),
    *("latest_score", "latest_verdict", "latest_time", "latest_run"),
)


def check_request(request: CreateRunRequest, caller: Caller) -> None:
    """The person being assessed chooses nothing that could make it easier."""
    if request.mode == RUN_MODE_VOICE:
        raise Invalid.field("mode", "must be text for a human_rep run")
    if not request.target_id:
        raise Invalid.field("target_id", "must not be blank")
    is_manager = MANAGE_RUNS in caller.scopes
    if request.target_id != caller.name and not is_manager:
        yours = f"Your key's name is {quoted(caller.name)}"
        raise Forbidden(f"Only a manager may set up another person's assessment. {yours}.")
    for field, _ in request.ListFields():
        if field.name in _NOT_FOR_A_PERSON:
            raise Invalid.field(field.name, "does not apply to a human_rep run")
        if field.name in _FOR_MANAGERS and not is_manager:
            raise Forbidden(f"Only a manager may choose an assessment's {field.name}.")


def check_turn(run: Run, request: SendRunTurnRequest, caller: Caller) -> None:
    if run.target_kind != TARGET_KIND_HUMAN_REP:
        raise Conflict("Only a human_rep run takes turns: an agent plays this one.")
    if caller.name != run.target_id:
        raise Forbidden(f"Only a key named {quoted(run.target_id)} may play this assessment.")
    if run.status != RUN_STATUS_RUNNING or run.stop_reason:
        raise Conflict("This conversation is over.")
    if request.HasField("entries_seen") and request.entries_seen != len(run.transcript):
        raise Conflict("The conversation has moved on. Read the run again before you answer.")


async def open_conversation(record: Record, customer: Customer) -> None:
    lifecycle.begin(record.run)
    if not record.run.agent_opens:
        await _hear(record, customer)


async def take_turn(
    record: Record, cast: Callable[[Record], Customer], request: SendRunTurnRequest
) -> None:
    """Handing in casts no customer, so it works after their model has been withdrawn."""
    run = record.run
    if content := request.content.strip():
        run.transcript.add(role=ROLE_AGENT, content=content)
    elif not request.finish:  # The contract's idea of a blank is narrower than Python's.
        raise Invalid.field("content", "must not be blank")
    if not (request.finish or run.customer_ended):
        await _hear(record, cast(record))
    elif any(entry.role == ROLE_AGENT for entry in run.transcript):
        run.stop_reason = run.customer_ended or STOP_REASON_AGENT_ENDED
        lifecycle.set_transcript(run, Redactor(record.scenario)(run.transcript))
    else:
        raise Invalid.field("content", "is required: there is nothing to score yet")


async def _hear(record: Record, customer: Customer) -> None:
    run = record.run
    with tally() as spent:
        line = await customer.speak(run.transcript)
    add(run.usage, spent)
    run.customer_ended = line.stop
    said = [*run.transcript, Entry(role=ROLE_CUSTOMER, content=line.text)]
    lifecycle.set_transcript(run, Redactor(record.scenario)(said))


async def tabulate(store: RunStore, where: Condition) -> list[Assessment]:
    scored_id = sa.case((runs.c.verdict != 0, runs.c.id))
    cells = (
        sa.select(
            sa.func.count().label("attempts"),
            sa.func.count(scored_id).label("scored"),
            sa.func.count(sa.case((runs.c.verdict == VERDICT_PASS, 1))).label("passes"),
            sa.func.coalesce(sa.func.max(scored_id), sa.func.max(runs.c.id)).label("latest"),
        )
        .where(where, runs.c.person.is_not(None))
        .group_by(runs.c.person, runs.c.scenario_id)
        .subquery()
    )
    query = sa.select(cells, runs.c.summary).join(runs, runs.c.id == cells.c.latest)
    table = [
        Assessment(
            person=(latest := Run.FromString(row.summary)).target_id,
            scenario_id=latest.scenario_id,
            attempts=row.attempts,
            scored=row.scored,
            passes=row.passes,
            latest=latest,
        )
        for row in await store.select(query)
    ]
    return sorted(table, key=lambda row: (row.person.casefold(), row.person, row.scenario_id))


def as_csv(table: Sequence[Assessment]) -> Iterator[str]:
    # Without the byte order mark, Excel misreads names that are not ASCII.
    yield "\ufeff" + csv_line(_HEADER)
    for row in table:
        run = row.latest
        result = (run.score.overall_score, enum_name(Verdict, run.verdict))
        yield csv_line(
            [
                *(row.person, row.scenario_id, run.scenario_title),
                *(row.attempts, row.scored, row.passes),
                *(result if row.scored else (None, None)),
                *(f"{run.create_time.ToDatetime():%Y-%m-%dT%H:%M:%SZ}", run.id),
            ]
        )
