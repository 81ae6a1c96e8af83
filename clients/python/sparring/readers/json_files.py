"""JSON and JSON Lines: one document, a conversation in each line, or a message in each line."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from sparring.contract.errors import Invalid
from sparring.contract.text_files import NOT_UTF8, read_text
from sparring.readers import rows, structured
from sparring.readers.conversation import Source
from sparring.readers.draft import Draft, Found
from sparring.readers.order import Row
from sparring.readers.values import fields, parse_json

MAX_JSON_BYTES = 64 * 2**20
MAX_LINE_BYTES = 16 * 2**20
LINES_SUFFIXES = (".jsonl", ".ndjson")
_BLANK = codecs.BOM_UTF8 + b" \t\r\n"


def found_in(path: Path) -> Iterator[Found]:
    """Either kind of JSON gets saved under the other's name, so the first lines decide."""
    top = [line for _, line in islice(_lines(path), 2)]
    try:
        opening = _row(top[0]) if len(top) == 2 else None
    except Invalid:
        opening = None
    is_indented = bool(top) and top[0].strip(_BLANK) in (b"{", b"[")
    if isinstance(opening, dict) and structured.is_lone_message(message := fields(opening)):
        yield from _message_lines(path, rows.id_field(message))
    elif opening or (top and path.suffix.lower() in LINES_SUFFIXES and not is_indented):
        yield from _json_lines(path)
    else:
        yield from structured.found_in(parse_json(read_text(path, MAX_JSON_BYTES)), Source(path))


def _json_lines(path: Path) -> Iterator[Found]:
    for number, line in _lines(path):
        source = Source(path, number)
        try:
            row = _row(line)
        except Invalid as error:
            yield source, partial(_fail, error)
        else:
            yield from structured.found_in(row, source)


def _message_lines(path: Path, key: str | None) -> Iterator[Found]:
    """JSON Lines of single messages. A bad line could belong anywhere, so it fails the file."""

    def messages() -> Iterator[tuple[int, Row]]:
        for number, line in _lines(path):
            try:
                yield number, fields(_row(line))
            except Invalid as error:
                raise Invalid(f"{path}:{number}: {error.message}") from None

    for number, group in rows.grouped(messages, key):
        yield Source(path, number if key else None), partial(rows.draft_of, group, key)


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """The lines that are not blank. One over the limit is cut just past it."""
    # Text mode knows every line ending, and Latin-1 keeps the bytes, so a bad one fails one row.
    with path.open(encoding="latin-1") as file:
        read_line = partial(file.readline, MAX_LINE_BYTES + 1)
        for number, line in enumerate(iter(read_line, ""), 1):
            if (data := line.encode("latin-1")).strip(_BLANK):
                yield number, data
            while len(line) > MAX_LINE_BYTES and not line.endswith("\n"):
                line = read_line()


def _row(line: bytes) -> object:
    if len(line) > MAX_LINE_BYTES:
        raise Invalid(f"is longer than {MAX_LINE_BYTES // 2**20} MB")
    try:
        return parse_json(line.decode("utf-8-sig").rstrip())
    except UnicodeDecodeError:
        raise Invalid(NOT_UTF8) from None


def _fail(error: Invalid) -> Draft:
    raise error
