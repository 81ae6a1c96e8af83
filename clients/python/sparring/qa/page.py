"""A job's results as one HTML page, written in flat memory.

It quotes the evidence, which the judge has masked, and never the file's own transcript.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from sparring.qa.job import Result, Scored
from sparring.qa.outputs import Writer, create
from sparring.qa.totals import Totals
from sparring.reports.html import templates


@contextmanager
def html_writer(path: Path, totals: Totals) -> Iterator[Writer]:
    """The totals head the page but are known last, so the cards wait in a file with no name.

    A job that stops early leaves an earlier page as it was.
    """
    macros: Any = templates.get_template("score_cards.html").module

    def write(result: Result) -> None:
        card = macros.scored if isinstance(result, Scored) else macros.unscored
        cards.write(card(result))

    with TemporaryFile("w+", encoding="utf-8", errors="replace") as cards:
        yield write
        cards.seek(0)
        template = templates.get_template("scores.html")
        with create(path) as page:
            page.writelines(template.generate(totals=totals, cards=cards))
