"""CSV that is safe to open in a spreadsheet: a cell of anyone's text is never run as a formula."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def csv_line(cells: Iterable[object]) -> str:
    """One row, with its line ending. Numbers stay numbers, and None is an empty cell."""
    line = io.StringIO()
    # A spreadsheet set to semicolons would split unquoted text at one, and run what follows.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\0", "")
    is_live = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_live else text
