"""Listing, showing, rescoring and deleting calls."""

from typing import Annotated

import typer
from google.protobuf.timestamp_pb2 import Timestamp

from sparring.cli import bulk, output
from sparring.cli.calls import selection
from sparring.cli.calls.selection import CallId, call_service
from sparring.cli.scorecard import points, scorecard, verdict
from sparring.cli.transcript import print_transcript
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import enum_name
from sparring.qa.job import load_grading
from sparring.v1.call_pb2 import Call, Review, ReviewAction, ReviewState, Scoring
from sparring.v1.call_service_pb2 import (
    DeleteCallRequest,
    GetCallRequest,
    ListCallsRequest,
    RescoreCallRequest,
)
from sparring.v1.score_pb2 import Score, Verdict


def list_calls(
    agent: selection.AgentName = "",
    label: selection.Labels = None,
    since: selection.Since = "",
    before: selection.Before = "",
    of_verdict: Annotated[
        str | None, typer.Option("--verdict", metavar="pass|partial|fail")
    ] = None,
    review: Annotated[
        str | None, typer.Option(metavar="unreviewed|acknowledged|appealed|overridden")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="Calls on a page.")] = 50,
    page: Annotated[str, typer.Option(metavar="TOKEN", help="Go on from an earlier page.")] = "",
    as_json: output.AsJson = False,
) -> None:
    """List calls, the latest first."""
    own = {"verdict": of_verdict, "review_state": review, "page_size": limit, "page_token": page}
    request = from_dict(selection.filters(agent, label, since, before) | own, ListCallsRequest)
    with call_service() as service:
        listed = service.ListCalls(request)
    if as_json:
        output.print_json(listed)
    elif listed.calls:
        headers = ("Call", "Started (UTC)", "Agent", "Verdict", "Score", "Review", "Labels")
        output.print_table(headers, map(_row, listed.calls))
    else:
        output.note("No calls were found. `sparring score --record` stores some.")
    if listed.next_page_token:
        output.note(f"There are more. Add --page={listed.next_page_token}")


def show(call_id: CallId, as_json: output.AsJson = False) -> None:
    """Show a call's transcript, scorecard and history."""
    with call_service() as service:
        call = service.GetCall(from_dict({"call_id": call_id}, GetCallRequest))
    if not as_json:
        facts = (call.id, call.agent, f"{_minute(call.started_at)} UTC", _labels(call))
        output.out.print(output.text(" · ".join(filter(None, facts)), "bold"))
        print_transcript(call.transcript)
    print_call(call, as_json)


def rescore(
    call_id: CallId,
    rubric: bulk.Rubric,
    threshold: bulk.Threshold = None,
    judge_model: bulk.JudgeModel = "",
    local: output.Local = False,
    as_json: output.AsJson = False,
) -> None:
    """Score a stored call under another rubric. Its earlier scores stay."""
    asked = {"call_id": call_id, "score_request": load_grading(rubric, threshold, judge_model)}
    with call_service(local) as service, output.err.status("Scoring"):
        call = service.RescoreCall(from_dict(asked, RescoreCallRequest))
    print_call(call, as_json)
    *earlier, latest = (each.original.objective.check for each in call.scorings)
    if not call.reused and earlier[-1] not in ("", latest):
        output.note(f"The rubric's objective replaced the one that this call had: {earlier[-1]}")


def delete(call_id: CallId, as_json: output.AsJson = False) -> None:
    """Erase a call with its scores and reviews."""
    with call_service() as service:
        response = service.DeleteCall(from_dict({"call_id": call_id}, DeleteCallRequest))
    if as_json:
        output.print_json(response)
    output.note(f"Deleted {call_id}.")


def print_call(call: Call, as_json: bool) -> None:
    if as_json:
        output.print_json(call)
        return
    output.out.print(scorecard(call.score))
    output.out.print()
    history = [
        (each.created_at, number, each.original.model, _scoring(each))
        for number, each in enumerate(call.scorings, 1)
    ]
    history += [
        (each.created_at, each.scoring, each.reviewer, _review(each)) for each in call.reviews
    ]
    history.sort(key=lambda event: event[0].ToMicroseconds())
    rows = ((_minute(time), *rest) for time, *rest in history)
    output.print_table(("When (UTC)", "Scoring", "Who", "What"), rows)


def _scoring(scoring: Scoring) -> str:
    def result(score: Score) -> str:
        return f"{enum_name(Verdict, score.verdict)} {points(score.overall_score)}"

    now = f", now {result(scoring.overridden)}" if scoring.HasField("overridden") else ""
    return f"scored {result(scoring.original)}{now} ({scoring.original.fingerprint})"


def _review(review: Review) -> str:
    changed = dict.fromkeys(each.criterion_id for each in review.overrides)
    objective = ["objective"] * review.HasField("objective_met")
    action = f"{enum_name(ReviewAction, review.action)} {', '.join([*changed, *objective])}"
    return ": ".join(filter(None, (action.strip(), review.note)))


def _row(call: Call) -> tuple[object, ...]:
    return (
        call.id,
        _minute(call.started_at),
        call.agent,
        verdict(call.score),
        points(call.score.overall_score),
        enum_name(ReviewState, call.review_state),
        _labels(call),
    )


def _labels(call: Call) -> str:
    return " ".join(f"{name}={value}" for name, value in sorted(call.labels.items()))


def _minute(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%d %H:%M}"
