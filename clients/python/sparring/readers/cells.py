"""The cells of a CSV file, for transcripts and manifests alike."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from sparring.contract.errors import Invalid
from sparring.contract.text_files import NOT_UTF8, check_regular

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20
_MAX_ROW = 2**20
# Around a table that was pasted from Markdown.
_FENCE = re.compile(r"```\w*")


def top_rows(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The rows that could be the header, as each separator would split them."""
    return {each: list(islice(cells_in(path, each), _TITLE_ROWS)) for each in _SEPARATORS}


def cells_in(path: Path, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    check_regular(path)
    line, room = 1, _MAX_ROW

    def lines() -> Iterator[str]:
        nonlocal room
        while text := file.readline(room + 1):
            if (room := room - len(text)) < 0:
                raise csv.Error(f"row longer than {_MAX_ROW:,} characters")
            yield text

    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if any(cells) and not _FENCE.fullmatch("".join(cells)):
                    yield line, cells
                line, room = reader.line_num + 1, _MAX_ROW
        except UnicodeDecodeError:
            raise Invalid(f"{path}: {NOT_UTF8}") from None
        except csv.Error as error:
            if strict:
                raise Invalid(f"{path}:{line}: {error}; check this row's quotes") from None
