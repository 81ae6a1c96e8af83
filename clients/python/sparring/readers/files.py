"""From a path to its drafts: tells the kinds of file apart by name and first line."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sparring.contract.documents import Document
from sparring.contract.errors import Invalid
from sparring.contract.text_files import NOT_UTF8, check_regular, read_text
from sparring.readers import json_files, structured, table, text
from sparring.readers.conversation import Source
from sparring.readers.draft import Found

_HEAD_BYTES = 4096
_JSON = (".json", *json_files.LINES_SUFFIXES)
_YAML = (".yaml", ".yml")
_TABLES = (".csv", ".tsv")
_CAPTIONS = (".vtt", ".srt")
SUFFIXES = (*_JSON, *_YAML, *_TABLES, *_CAPTIONS, ".vcon", ".txt", ".md")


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
        yield from structured.found_in(Document(path).data, Source(path))
    elif suffix in _JSON or re.match(r'\{\s*"|\[\s*\{', head):
        yield from json_files.found_in(path)
    elif suffix in _TABLES:
        yield from table.found_in(path)
    elif suffix in _CAPTIONS or re.match(r"WEBVTT|\d+\s+[\d:.,]+ *-->", head):
        from sparring.readers import captions

        yield Source(path), partial(captions.read, read_text(path))
    else:
        yield Source(path), partial(text.read, read_text(path))


def _head(path: Path) -> str:
    check_regular(path)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b"\0" in head:
        raise Invalid(f"has NUL bytes, so it {NOT_UTF8}")
    return head.decode("utf-8-sig", errors="replace").lstrip() or " " * (len(head) == _HEAD_BYTES)
