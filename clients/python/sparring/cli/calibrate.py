"""`sparring calibrate`: how far the judge agrees with your own labels."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import aclosing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from sparring.cli import bulk, output
from sparring.cli.exits import exit_code
from sparring.cli.transcript import Agent, note_reading
from sparring.contract.errors import Invalid
from sparring.qa.bulk import in_order
from sparring.qa.calibration import OBJECTIVE, Calibration, Row
from sparring.qa.job import Job, Result, load_grading, start_job
from sparring.qa.sources import count_conversations
from sparring.qa.totals import Spend
from sparring.readers import read

_DISAGREEMENTS_SHOWN = 50
_COUNTS = ("TP", "FN", "FP", "TN", "Undecided", "N/A", "Unscored")


def calibrate(
    file: Annotated[Path, typer.Argument(help="JSON Lines of {id, transcript, labels}.")],
    rubric: bulk.Rubric,
    reruns: Annotated[
        int, typer.Option(min=0, max=20, help="Judge each row this many more times.")
    ] = 0,
    agent: Agent = None,
    judge_model: bulk.JudgeModel = "",
    concurrency: bulk.Concurrency = None,
    local: output.Local = False,
    as_json: output.AsJson = False,
) -> None:
    """Measure the judge against your own labels.

    A row's labels map criterion ids, and objective_met, to true, false or null.
    """
    grading = load_grading(rubric, model=judge_model)
    for criterion in grading.rubric:
        # It changes no finding, and would turn an undecided one into an error for the whole row.
        criterion.must_pass = False
    calibration, spend = Calibration(grading.rubric, grading.objective), Spend()
    rows = calibration.rows(read(file, agent))
    if not (first := next(rows, None)):
        raise _nothing_to_measure(file, calibration, [each.id for each in grading.rubric])

    async def judge(job: Job, row: Row) -> tuple[Row, list[Result]]:
        return row, [await job.score(row.conversation, run) for run in range(1 + reruns)]

    async def measure() -> str:
        async with start_job(grading, local) as job:
            everything = chain([first], rows)
            judged = in_order(partial(judge, job), everything, concurrency or job.concurrency)
            with bulk.progress(count_conversations([file])) as advance:
                async with aclosing(judged):
                    async for row, results in judged:
                        calibration.add(row, *results)
                        spend.add(*results)
                        note_reading(row.conversation)
                        advance()
            if not calibration.errors:
                job.journal.finish()
            return job.model.name

    report = {"model": asyncio.run(measure()), **calibration.report(), "cost_cents": spend.cents}
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_figures(report, reruns)
        _print_disagreements(report["disagreements"])
    if unknown := report["unknown_labels"]:
        output.note(f"Not measured, as the rubric has no such id: {', '.join(unknown)}.")
    for unscored in calibration.errors:
        output.complain(unscored.error.message)
    bulk.note_spend(report["model"], spend)
    if calibration.errors:
        raise typer.Exit(max(exit_code(each.error) for each in calibration.errors))


def _nothing_to_measure(file: Path, calibration: Calibration, ids: Iterable[str]) -> Invalid:
    if calibration.errors:
        return Invalid(calibration.errors[0].error.message)
    found = ", ".join(calibration.unknown_labels)
    return Invalid(
        f"{file}: no row has true or false under labels for any of: {', '.join([*ids, OBJECTIVE])}."
        + (f" Its labels are: {found}." if found else "")
    )


def _print_figures(report: dict[str, Any], reruns: int) -> None:
    headers = ["Label", "Balanced accuracy", "95% interval", "Kappa", *_COUNTS]
    rows = (
        [
            name,
            _figure(label["balanced_accuracy"]),
            "–".join(map(_figure, label["interval"] or [None])),
            _figure(label["kappa"]),
            *label["confusion"].values(),
            label["unscored"],
            *[_figure(label["rerun_agreement"])] * bool(reruns),
        ]
        for name, label in report["labels"].items()
    )
    output.print_table(headers + ["Reruns agree"] * bool(reruns), rows)
    counted = ", ".join(f"{count:,} {kind}" for kind, count in report["rows"].items())
    mean = _figure(report["mean_balanced_accuracy"])
    output.out.print(f"\nMean balanced accuracy {mean}. Rows: {counted}.")
    if any(label["balanced_accuracy"] is None for label in report["labels"].values()):
        output.out.print("A label needs both true and false rows to have a balanced accuracy.")


def _print_disagreements(disagreements: list[dict[str, Any]]) -> None:
    if not disagreements:
        return
    output.out.print(f"\nDisagreements: {len(disagreements):,}", style="bold")
    rows = (
        (each["id"], each["label"], json.dumps(each["expected"]), each["judged"], each["note"])
        for each in disagreements[:_DISAGREEMENTS_SHOWN]
    )
    output.print_table(("Row", "Label", "You", "Judge", "Its note"), rows)
    if len(disagreements) > _DISAGREEMENTS_SHOWN:
        output.out.print(f"These are the first {_DISAGREEMENTS_SHOWN}. --json lists them all.")


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}"
