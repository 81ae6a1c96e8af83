"""`sparring score`: transcripts in files, graded against a rubric."""

import asyncio
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from sparring.cli import bulk, output
from sparring.cli.exits import ExitCode, exit_code
from sparring.cli.scorecard import points, scorecard, verdict
from sparring.cli.transcript import Agent, note_reading
from sparring.client.recordings import is_recording
from sparring.contract.errors import Invalid
from sparring.qa import outputs, sources
from sparring.qa.bulk import in_order
from sparring.qa.job import Result, Scored, Unscored, load_grading, start_job
from sparring.qa.manifest import load_manifest
from sparring.qa.totals import Totals
from sparring.readers import Unreadable
from sparring.readers.folders import passed_over
from sparring.reports.files import check_targets
from sparring.v1.score_pb2 import OUTCOME_MISSED, OUTCOME_UNDECIDED

_OUTCOMES = ("met", "missed", "undecided", "not_applicable")


def _file(purpose: str, *names: str) -> object:
    return typer.Option(*names, metavar="FILE", help=purpose)


def score(
    rubric: bulk.Rubric,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Transcripts, folders or recordings."),
    ] = None,
    agent: Agent = None,
    record: Annotated[bool, typer.Option("--record", help="Store each as a call.")] = False,
    manifest: Annotated[
        Path | None, _file("A CSV of file, call_id, agent, speaker, started_at and labels.")
    ] = None,
    csv: Annotated[Path | None, _file("Also write a spreadsheet.", "--csv")] = None,
    html: Annotated[Path | None, _file("Also write a page of scorecards.", "--html")] = None,
    threshold: bulk.Threshold = None,
    judge_model: bulk.JudgeModel = "",
    concurrency: bulk.Concurrency = None,
    local: output.Local = False,
    as_json: output.AsJson = False,
) -> None:
    """Score transcripts against a rubric.

    One gets a full scorecard, and many get a line each. An interrupted job, run again, pays only
    for what is left. With --manifest and no FILE, it scores every file that the manifest lists.
    """
    grading = load_grading(rubric, threshold, judge_model)
    listings = load_manifest(manifest) if manifest else None
    named = paths or [listing.file for listing in (listings or {}).values()]
    if not named:
        raise Invalid("Name a transcript file, a folder, or a --manifest.")
    if others := [file for file in passed_over(named) if file != html]:
        output.note(
            f"Files passed over: {len(others):,}, such as {others[0]}. Name one to read it."
        )
    files = sources.files_to_score(named, besides=[rubric, manifest, csv, html])
    check_targets([csv, html], inputs=[rubric, manifest])
    recordings = any(map(is_recording, files))
    found = sources.conversations(files, agent, listings)
    top = list(islice(found, 2))
    screen = _Screen(as_json, single=len(top) == 1 and files == paths)
    if screen.single and isinstance(top[0], Unreadable):
        raise top[0].error

    async def run() -> str:
        async with start_job(grading, local, recordings) as job, AsyncExitStack() as stack:
            writers: list[outputs.Writer] = [screen.show]
            if csv:
                writers.append(stack.enter_context(outputs.csv_writer(csv, grading.rubric)))
            if html:
                from sparring.qa.page import html_writer

                writers.append(stack.enter_context(html_writer(html, screen.totals)))
            advance = stack.enter_context(bulk.progress(sources.count_conversations(files)))
            work = job.record if record else job.score
            results = in_order(work, chain(top, found), concurrency or job.concurrency)
            async for result in await stack.enter_async_context(aclosing(results)):
                for write in writers:
                    write(result)
                advance()
            if not screen.totals.unscored:
                job.journal.finish()
            return job.model.name

    model = asyncio.run(run())
    screen.sum_up(model)
    raise typer.Exit(screen.exit_code)


@dataclass(slots=True)
class _Screen:
    as_json: bool
    single: bool
    totals: Totals = field(default_factory=Totals)
    exit_code: ExitCode = ExitCode.PASSED

    def show(self, result: Result) -> None:
        self.totals.add(result)
        if self.as_json and not self.single:
            print(outputs.json_line(result), flush=True)
        if isinstance(result, Unscored):
            output.complain(result.error.message)
            self.exit_code = max(self.exit_code, exit_code(result.error))
            return
        note_reading(result.conversation)
        if self.single and self.as_json:
            output.print_json(result.score)
        elif not self.as_json:
            shown = scorecard(result.score) if self.single else _line(result)
            output.out.print(shown, soft_wrap=not self.single)

    def sum_up(self, model: str) -> None:
        if self.single:
            return
        if self.totals.criteria and not self.as_json:
            rows = (
                [name, "" if each.mean is None else points(each.mean)]
                + [each.outcomes[outcome] for outcome in _OUTCOMES]
                for (name, _), each in self.totals.criteria.items()
            )
            output.out.print()
            output.print_table(("Criterion", "Mean", "Met", "Missed", "Undecided", "N/A"), rows)
        output.note(str(self.totals))
        bulk.note_spend(model, self.totals.spend)


def _line(result: Scored) -> Text:
    score, conversation = result.score, result.conversation
    line = verdict(score)
    line.align("left", len("partial"))
    place = str(conversation.source)
    name = place if place.endswith(conversation.id) else f"{conversation.id} ({place})"
    line = Text.assemble(line, f" {points(score.overall_score):>3}  ", output.text(name))
    graded = [("objective", score.objective.outcome), *((c.id, c.outcome) for c in score.criteria)]
    for word, outcome in (("missed", OUTCOME_MISSED), ("undecided", OUTCOME_UNDECIDED)):
        if names := [name for name, found in graded if found == outcome]:
            line += output.text(f"  {word}: {', '.join(names)}", "dim")
    return line
