"""CSV and TSV: a message in each row, or a whole transcript in each row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sparring.contract.errors import Invalid, quoted
from sparring.readers import messages, native, rows, text
from sparring.readers.cells import cells_in, top_rows
from sparring.readers.conversation import Source
from sparring.readers.divisions import check_is_one, unnamed_id
from sparring.readers.draft import Draft, Found, Part, part_named
from sparring.readers.markup import text_of_html
from sparring.readers.order import Row
from sparring.readers.values import first, folded, parse_json

_WHOLE = ("transcript", "conversation", "dialogue", "messages", *messages.TEXT_FIELDS)
# Other headings for the columns that a message needs, the likeliest first.
_HEADINGS = {
    "text": ("transcript", "transcription", "messagebody", "comment", "sentence", "said", "line"),
    "speaker": ("name", "who", "party", "participant", "user", "direction", "channel"),
}
_HTML = re.compile(r"<(p|div|html|body|span)[ >]", re.I)
# A row's own fault travels with it, to fail only its conversation.
_FAULT = "#fault"


@dataclass(frozen=True, slots=True)
class _Table:
    path: Path
    separator: str
    columns: list[str]
    header_line: int

    def rows(self) -> Iterator[tuple[int, Row]]:
        for line, cells in cells_in(self.path, self.separator, strict=True):
            if line > self.header_line and not self._is_header(cells):
                named = zip(self.columns, cells, strict=False)
                row = {name: cell for name, cell in named if name and cell}
                if any(cells[len(self.columns) :]):
                    row[_FAULT] = (
                        f"line {line} has more cells than the header; "
                        f"put quotes around text that holds {self.separator!r}"
                    )
                yield line, row

    def _is_header(self, cells: list[str]) -> bool:
        """Exports that were joined into one file repeat it."""
        return folded(cells[0]) in (self.columns[0], *_HEADINGS["speaker"]) and (
            _columns(cells) == self.columns
        )


def found_in(path: Path) -> Iterator[Found]:
    table = _table(path)
    if not _has_messages(table.columns):
        for line, row in table.rows():
            yield Source(path, line), partial(_whole, row)
        return
    for name in (*messages.ROLE_FIELDS, *messages.NAME_FIELDS, *messages.TEXT_FIELDS):
        if table.columns.count(name) > 1:
            raise Invalid(f"has two columns called {name}; remove or rename one")
    key = rows.id_field(table.columns) or unnamed_id(table.columns, table.rows())
    for line, group in rows.grouped(table.rows, key):
        yield Source(path, line if key else None), partial(_messages, group, key)


def _table(path: Path) -> _Table:
    tops = top_rows(path)
    tables = [
        _Table(path, separator, _columns(cells), line)
        for separator, top in tops.items()
        for line, cells in top
    ]
    if table := next((each for each in tables if _has_messages(each.columns)), None):
        return table
    for separator, top in tops.items():
        if top and all(len(cells) == 2 for _, cells in top) and _is_role(top[0][1][0]):
            return _Table(path, separator, ["speaker", "text"], 0)
    headed = [
        _Table(path, separator, [folded(cell) for cell in cells], line)
        for separator, top in tops.items()
        for line, cells in top
        if any(folded(cell) in _WHOLE for cell in cells)
    ]
    if headed:
        return max(headed, key=lambda table: len(table.columns))
    raise Invalid(
        "needs a header row with the columns speaker and text, or a column transcript; it starts "
        f"with {quoted(','.join(tops[','][0][1]) if tops[','] else '', 100)}"
    )


def _is_role(cell: str) -> bool:
    return part_named(cell) is not Part.UNKNOWN


def _columns(cells: list[str]) -> list[str]:
    names = [folded(cell) for cell in cells]
    has_text = not set(names).isdisjoint(messages.TEXT_FIELDS)
    has_speaker = not set(names).isdisjoint((*messages.ROLE_FIELDS, *messages.NAME_FIELDS))
    # Only one may be renamed: "name, transcript" is a customer's name and a whole conversation.
    wanted = "speaker" if has_text else "text"
    heading = next((name for name in _HEADINGS[wanted] if name in names), None)
    if has_text != has_speaker and heading:
        names[names.index(heading)] = wanted
    return names


def _has_messages(columns: list[str]) -> bool:
    return messages.is_message(dict.fromkeys(columns, ""))


def _messages(group: list[Row], key: str | None) -> Draft:
    _check(group)
    if not key:
        check_is_one(group)
    for row in group:
        if isinstance(calls := row.get("toolcalls"), str):
            row["toolcalls"] = parse_json(calls)
        said = first(row, *messages.TEXT_FIELDS) or ""
        row["content"] = text_of_html(said) if _HTML.match(said) else said
    return rows.draft_of(group, key)


def _whole(row: Row) -> Draft:
    _check([row])
    said = first(row, *_WHOLE) or ""
    is_json = said.startswith("[") and said[1:].lstrip().startswith("{")
    draft = native.read({"transcript": parse_json(said)}) if is_json else text.read(said)
    key = rows.id_field(name for name in row if name not in _WHOLE)
    native.describe(draft, row | ({"id": row[key]} if key else {}))
    return draft


def _check(group: list[Row]) -> None:
    for row in group:
        if _FAULT in row:
            raise Invalid(row[_FAULT])
