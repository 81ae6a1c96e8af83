"""Answering a score, and exporting the overrides."""

import json
from contextlib import suppress
from typing import Annotated, Any

import typer

from sparring.cli import output
from sparring.cli.calls import selection
from sparring.cli.calls.records import print_call
from sparring.cli.calls.selection import CallId, call_service
from sparring.contract.errors import Invalid, NotFound, quoted
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import enum_name
from sparring.qa.calibration import OBJECTIVE
from sparring.qa.corrections import calibration_row
from sparring.qa.retries import waiting
from sparring.v1.call_service_pb2 import GetCallRequest, ListCallsRequest, ReviewCallRequest
from sparring.v1.score_pb2 import Level

Note = Annotated[str, typer.Option(help="Why. It is kept with the call.")]
Number = Annotated[
    int | None, typer.Option(min=1, help="Which of the call's scorings.  [default: the latest]")
]

_LEVELS = {enum_name(Level, level) for level in Level.values() if level}
_OUTCOMES = {"true": "met", "false": "missed", "n/a": "not_applicable"}
_FINDINGS = sorted({*_LEVELS, *_OUTCOMES.values()})
_SHAPE = "CRITERION=FINDING"


def acknowledge(
    call_id: CallId, note: Note = "", scoring: Number = None, as_json: output.AsJson = False
) -> None:
    """Accept a score as it stands. This also closes an appeal."""
    _review(as_json, action="acknowledge", call_id=call_id, note=note, scoring=scoring)


def appeal(
    call_id: CallId, note: Note = "", scoring: Number = None, as_json: output.AsJson = False
) -> None:
    """Dispute a score."""
    _review(as_json, action="appeal", call_id=call_id, note=note, scoring=scoring)


def override(
    call_id: CallId,
    findings: Annotated[list[str], typer.Argument(metavar=f"{_SHAPE}...")],
    note: Note = "",
    scoring: Number = None,
    as_json: output.AsJson = False,
) -> None:
    """Put your findings in place of the judge's. Its original stays.

    A finding is met, missed or not_applicable, or for a rated criterion absent, poor, fair, good
    or excellent. For example: empathy=good resolution#2=missed objective_met=true, where #2 is
    the criterion's second check.
    """
    written = {name: value.lower() for name, value in selection.pairs(findings, _SHAPE).items()}
    decided = {name: _OUTCOMES.get(value, value) for name, value in written.items()}
    if (objective := decided.pop(OBJECTIVE, None)) not in (None, "met", "missed"):
        raise Invalid(f"{OBJECTIVE} must be true or false, not {quoted(objective)}.")
    _review(
        as_json,
        action="override",
        call_id=call_id,
        note=note,
        scoring=scoring,
        overrides=[_override(name, value) for name, value in decided.items()],
        objective_met=None if objective is None else objective == "met",
    )


def export(
    agent: selection.AgentName = "",
    label: selection.Labels = None,
    since: selection.Since = "",
    before: selection.Before = "",
) -> None:
    """Print the overridden calls as JSON Lines, for `sparring calibrate`."""
    wanted = selection.filters(agent, label, since, before) | {"overridden": True}
    request, count = from_dict(wanted, ListCallsRequest), 0
    with call_service() as service:
        while True:
            page = waiting(service.ListCalls, request)
            for listed in page.calls:
                with suppress(NotFound):  # It was deleted after it was listed.
                    call = waiting(service.GetCall, GetCallRequest(call_id=listed.id))
                    print(json.dumps(calibration_row(call)))
                    count += 1
            if not page.next_page_token:
                break
            request.page_token = page.next_page_token
    output.note(f"Overridden calls: {count:,}.")


def _override(name: str, finding: str) -> dict[str, Any]:
    if finding not in _FINDINGS:
        raise Invalid(f"{name} must be one of {', '.join(_FINDINGS)}, not {quoted(finding)}.")
    criterion, mark, check = name.rpartition("#")
    is_check = bool(mark) and check.isdecimal()
    return {
        "criterion_id": criterion if is_check else name,
        "check": check if is_check else None,
        "level" if finding in _LEVELS else "outcome": finding,
    }


def _review(as_json: bool, **fields: object) -> None:
    request = from_dict(fields, ReviewCallRequest)
    with call_service() as service:
        call = service.ReviewCall(request)
    print_call(call, as_json)
