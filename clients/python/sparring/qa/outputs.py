"""A job's results as JSON Lines and CSV, written as they arrive."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from sparring.contract.errors import Invalid
from sparring.contract.spreadsheet import csv_line
from sparring.contract.to_json import enum_name, to_dict
from sparring.qa.job import Result, Scored, Unscored
from sparring.v1.rubric_pb2 import Criterion
from sparring.v1.score_pb2 import Verdict

Writer = Callable[[Result], object]

_COLUMNS = ("id", "source", "agent", "verdict", "overall_score", "objective_met")
_LAST_COLUMNS = ("summary", "model", "fingerprint", "error")


def json_line(result: Result) -> str:
    """The Score's own fields, after those that say whose it is."""
    if isinstance(result, Unscored):
        return json.dumps(result.as_dict())
    whose = {"id": result.conversation.id, "source": str(result.conversation.source)}
    return json.dumps(whose | to_dict(result.score))


def create(path: Path, encoding: str = "utf-8") -> TextIO:
    try:
        return path.open("w", encoding=encoding, errors="replace", newline="")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None


@contextmanager
def csv_writer(path: Path, rubric: Sequence[Criterion]) -> Iterator[Writer]:
    """A row for each conversation, and a column for each criterion's score."""
    header = [*_COLUMNS, *(f"score: {criterion.id}" for criterion in rubric), *_LAST_COLUMNS]

    def write(result: Result) -> None:
        if isinstance(result, Scored):
            file.write(csv_line(_cells(result)))
        else:
            known = [result.id, str(result.source), "", "error"]
            blanks = [None] * (len(header) - len(known) - 1)
            file.write(csv_line([*known, *blanks, result.error.message]))

    # Without the byte order mark, Excel reads UTF-8 as the system's own code page.
    with create(path, "utf-8-sig") as file:
        file.write(csv_line(header))
        yield write


def _cells(result: Scored) -> list[object]:
    conversation, score = result.conversation, result.score
    return [
        conversation.id,
        str(conversation.source),
        conversation.agent_name,
        enum_name(Verdict, score.verdict),
        score.overall_score,
        json.dumps(score.objective_met) if score.HasField("objective_met") else None,
        *(each.score if each.HasField("score") else None for each in score.criteria),
        score.summary,
        score.model,
        score.fingerprint,
        None,
    ]
