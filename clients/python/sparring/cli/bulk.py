"""What the commands that score in bulk share: their options, progress and closing note."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from sparring.cli import output
from sparring.qa.totals import Spend

Rubric = Annotated[Path, typer.Option(metavar="FILE", help="The rubric: YAML or JSON.")]
JudgeModel = Annotated[
    str, typer.Option(metavar="NAME", help="One of the judge's models, in place of its default.")
]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=100, help="The total needed to pass.  [default: 70]")
]
Concurrency = Annotated[
    int | None,
    typer.Option(min=1, max=1000, help="How many to score at once.  [default: 16, or 2 embedded]"),
]

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress(total: int | None) -> Iterator[Callable[[], None]]:
    """Yield a function to call as each is done. A terminal gets a bar, and a log a few lines."""
    bar = Progress(
        "Scoring",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=output.err,
        transient=True,
        redirect_stdout=output.out.is_terminal,
        disable=not output.err.is_terminal,
    )
    task = bar.add_task("", total=total)
    done, due = 0, time.monotonic() + _SECONDS_BETWEEN_LINES

    def advance() -> None:
        nonlocal done, due
        done += 1
        bar.advance(task)
        if bar.disable and time.monotonic() > due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            output.note(f"Done {done:,} of {total:,}." if total else f"Done {done:,}.")

    try:
        with bar:
            yield advance
    except BaseException:
        if done:
            output.note(f"Stopped after {done:,}. Run it again, and it pays only for what is left.")
        raise


def note_spend(model: str, spend: Spend) -> None:
    reused = f" {spend.reused:,} of the scores came from an earlier run." if spend.reused else ""
    output.note(f"Judged by {model}. Cost: {output.cost(spend.cents)}.{reused}")
