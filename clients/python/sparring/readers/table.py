"""CSV and TSV: a message in each row, or a whole transcript in each row."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from sparring.contract.errors import Invalid, quoted
from sparring.readers import messages, native, rows, text
from sparring.readers.conversation import Source
from sparring.readers.draft import Draft, Found, Part, part_named
from sparring.readers.values import first, folded, parse_json

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20
_MAX_LINE = 2**20
_WHOLE = ("transcript", "conversation", "dialogue", "messages", *messages.TEXT_FIELDS)
# Other headings for the columns that a message needs, the likeliest first.
_HEADINGS = {
    "text": ("transcript", "transcription", "messagebody", "comment", "sentence", "said", "line"),
    "speaker": ("name", "who", "party", "participant", "user", "direction", "channel"),
}
_WITHIN_A_CONVERSATION = ("agent", "turn", "line", "speaker", "sender", "author")
# A row's own fault travels with it, to fail only its conversation.
_FAULT = "#fault"


@dataclass(frozen=True, slots=True)
class _Table:
    path: Path
    separator: str
    columns: list[str]
    header_line: int

    def rows(self) -> Iterator[tuple[int, rows.Row]]:
        for line, cells in _cells(self.path, self.separator, strict=True):
            if line > self.header_line and not self._is_header(cells):
                named = zip(self.columns, map(str.strip, cells), strict=False)
                row = {name: cell for name, cell in named if name and cell}
                if any(map(str.strip, cells[len(self.columns) :])):
                    row[_FAULT] = (
                        f"line {line} has more cells than the header; "
                        f"put quotes around text that holds {self.separator!r}"
                    )
                yield line, row

    def _is_header(self, cells: list[str]) -> bool:
        """Exports that were joined into one file repeat it."""
        return folded(cells[0].strip()) in (self.columns[0], *_HEADINGS["speaker"]) and (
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
    key = rows.id_field(table.columns) or _unnamed_id(table)
    for line, group in rows.grouped(table.rows, key):
        yield Source(path, line if key else None), partial(_messages, group, key)


def _table(path: Path) -> _Table:
    tops = {each: list(islice(_cells(path, each), _TITLE_ROWS)) for each in _SEPARATORS}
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
        _Table(path, separator, [folded(cell.strip()) for cell in cells], line)
        for separator, top in tops.items()
        for line, cells in top
        if any(folded(cell.strip()) in _WHOLE for cell in cells)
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
    names = [folded(cell.strip()) for cell in cells]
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


def _unnamed_id(table: _Table) -> str | None:
    """An id that changes, but that two speakers share, cannot be a message's or a speaker's."""
    suspects = [
        name
        for name in table.columns
        if name.endswith(rows.ID_ENDINGS) and not name.startswith(_WITHIN_A_CONVERSATION)
    ]
    shared: set[str] = set()
    changing: set[str] = set()
    for (_, above), (_, row) in pairwise(table.rows() if suspects else ()):
        is_reply = messages.speaker_of(above) != messages.speaker_of(row)
        for name in suspects:
            if name in row and row[name] != above.get(name):
                changing.add(name)
            elif name in above and is_reply:
                shared.add(name)
    if "id" in shared:
        return "id"
    if doubtful := sorted(shared & changing):
        raise Invalid(
            f"has a column {quoted(doubtful[0])} that may tell conversations apart; "
            "name it conversation_id if it does, and else remove it"
        )
    return None


def _cells(path: Path, separator: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    line = 1
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = iter(partial(file.readline, _MAX_LINE), "")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = reader.line_num + 1
        except UnicodeDecodeError:
            raise Invalid("is not UTF-8 text; save it as UTF-8") from None
        except csv.Error as error:
            if strict:
                raise Invalid(f"{path}:{line}: {error}; check this row's quotes") from None


def _messages(group: list[rows.Row], key: str | None) -> Draft:
    _check(group)
    for row in group:
        if isinstance(calls := row.get("toolcalls"), str):
            row["toolcalls"] = parse_json(calls)
        row.setdefault("text", first(row, *messages.TEXT_FIELDS) or "")
    return rows.draft_of(group, key)


def _whole(row: rows.Row) -> Draft:
    _check([row])
    said = first(row, *_WHOLE) or ""
    is_json = said.startswith("[") and said[1:].lstrip().startswith("{")
    draft = native.read({"transcript": parse_json(said)}) if is_json else text.read(said)
    key = rows.id_field(name for name in row if name not in _WHOLE)
    native.describe(draft, row | ({"id": row[key]} if key else {}))
    return draft


def _check(group: list[rows.Row]) -> None:
    for row in group:
        if _FAULT in row:
            raise Invalid(row[_FAULT])
