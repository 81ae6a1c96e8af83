"""From a path to its drafts: tells the kinds of file apart by name and first line."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from sparring.contract.documents import Document, read_text
from sparring.contract.errors import Invalid
from sparring.readers import rows, structured, table, text
from sparring.readers.conversation import Source
from sparring.readers.draft import Draft, Found
from sparring.readers.order import Row
from sparring.readers.values import fields, parse_json

MAX_JSON_BYTES = 64 * 2**20
MAX_LINE_BYTES = 16 * 2**20
_HEAD_BYTES = 4096
_BLANK = codecs.BOM_UTF8 + b" \t\r\n"
_JSON_LINES = (".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
_TABLES = (".csv", ".tsv")
_CAPTIONS = (".vtt", ".srt")
_SUFFIXES = (*_JSON_LINES, *_YAML, *_TABLES, *_CAPTIONS, ".json", ".vcon", ".txt", ".md")
_PAPERWORK = ("readme", "license", "licence", "changelog", "notice", "manifest", "rubric")


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file once, in a stable order. A named file always counts; a folder's may not."""
    seen: set[Path] = set()
    for path in paths:
        for file in _walk(path) if path.is_dir() else [path]:
            if (real := file.resolve()) not in seen:
                seen.add(real)
                yield file


def _walk(folder: Path) -> Iterator[Path]:
    try:
        children = sorted(folder.iterdir())
    except OSError:
        yield folder  # Reading it reports the reason.
        return
    for child in children:
        if child.name.startswith((".", "~$", "__MACOSX")):
            continue
        if child.is_dir() and not child.is_symlink():
            yield from _walk(child)
        elif child.suffix.lower() in _SUFFIXES and child.stem.lower() not in _PAPERWORK:
            yield child


def found_in(path: Path) -> Iterator[Found]:
    everything = _found_in(path)
    if not (first := next(everything, None)):
        raise Invalid("has no conversation in it")
    yield first
    yield from everything


def _found_in(path: Path) -> Iterator[Found]:
    suffix, head = path.suffix.lower(), _head(path)
    if not head:
        raise Invalid("is empty")
    if suffix in _YAML:
        yield from _records(Document(path).data, Source(path))
    elif suffix in (".json", *_JSON_LINES) or re.match(r'\{\s*"|\[\s*\{', head):
        yield from _json(path)
    elif suffix in _TABLES:
        yield from table.found_in(path)
    elif suffix in _CAPTIONS or re.match(r"WEBVTT|\d+\s+[\d:.,]+ *-->", head):
        from sparring.readers import captions

        yield Source(path), partial(captions.read, read_text(path))
    else:
        yield Source(path), partial(text.read, read_text(path))


def _head(path: Path) -> str:
    if path.exists() and not path.is_file() and not path.is_dir():
        raise Invalid("is not a regular file; save it to one first")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b"\0" in head:
        raise Invalid("is not UTF-8 text; save it as UTF-8")
    return head.decode("utf-8-sig", errors="replace").lstrip() or " " * (len(head) == _HEAD_BYTES)


def _json(path: Path) -> Iterator[Found]:
    """Either kind of JSON gets saved under the other's name, so the first lines decide."""
    top = [line for _, line in islice(_lines(path), 2)]
    try:
        opening = _row(top[0]) if len(top) == 2 else None
    except Invalid:
        opening = None
    is_indented = bool(top) and top[0].strip(_BLANK) in (b"{", b"[")
    if isinstance(opening, dict) and structured.is_lone_message(message := fields(opening)):
        yield from _message_lines(path, rows.id_field(message))
    elif opening or (top and path.suffix.lower() in _JSON_LINES and not is_indented):
        yield from _json_lines(path)
    else:
        yield from _records(parse_json(read_text(path, MAX_JSON_BYTES)), Source(path))


def _json_lines(path: Path) -> Iterator[Found]:
    for number, line in _lines(path):
        source = Source(path, number)
        try:
            row = _row(line)
        except Invalid as error:
            yield source, partial(_fail, error)
        else:
            yield from _records(row, source)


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
        raise Invalid("is not UTF-8 text; save it as UTF-8") from None


def _records(data: object, source: Source) -> Iterator[Found]:
    records = list(structured.records_in(data))
    for number, record in enumerate(records, 1):
        item = number if len(records) > 1 else None
        yield Source(source.path, source.line, item), partial(structured.draft_of, record)


def _fail(error: Invalid) -> Draft:
    raise error
