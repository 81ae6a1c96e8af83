"""One message a row, as CSV and some JSON have it: rows grouped and put in order."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers import native
from sparring.readers.draft import Draft
from sparring.readers.values import as_moment, as_seconds, as_text, first

Row = dict[str, Any]

_CONVERSATIONS = (
    *("conversation", "conv", "convo", "dialogue", "dialog", "call", "chat", "ticket", "case"),
    *("interaction", "session", "thread", "transcript", "contact", "recording", "file"),
)
ID_ENDINGS = ("id", "sid", "uuid", "guid", "number", "no", "key", "ref")
_ID_FIELDS = [
    *(noun + ending for noun in _CONVERSATIONS for ending in ID_ENDINGS),
    *(noun for noun in _CONVERSATIONS if noun not in ("transcript", "contact")),
    "filename",
]
_TURN_FIELDS = [
    *(noun + end for noun in ("turn", "line") for end in ("", "id", "index", "number", "no")),
    *("seq", "sequence", "messageindex", "messagenumber"),
]
_TIME_FIELDS = ("timestamp", "createdat", "createtime", "sentat", "datetime", "time", "starttime")
_START_FIELDS = ("startseconds", "start", "starttime", "offset")
_DATE_AND_TIME = re.compile(r"(?=.{10,50}$).*([/.-]\d+[/.-]|[A-Za-z]{3}).*\d:\d\d")


def id_field(names: Iterable[str]) -> str | None:
    """The field that says which conversation a row belongs to."""
    present = set(names)
    return next((name for name in _ID_FIELDS if name in present), None)


def grouped(
    rows: Callable[[], Iterator[tuple[int, Row]]], key: str | None
) -> Iterator[tuple[int, list[Row]]]:
    """Each conversation's first line and rows, as soon as its last row has gone by.

    The rows are gone through twice, so that only unfinished conversations are held.
    """
    last_lines = {name: line for name, line, _ in _keyed(rows(), key)}
    unfinished: dict[str, tuple[int, list[Row]]] = {}
    for name, line, row in _keyed(rows(), key):
        unfinished.setdefault(name, (line, []))[1].append(row)
        if last_lines.get(name) == line:
            yield unfinished.pop(name)


def _keyed(rows: Iterator[tuple[int, Row]], key: str | None) -> Iterator[tuple[str, int, Row]]:
    name = ""
    for line, row in rows:
        # A spreadsheet's merged cell names a conversation on its first row only.
        name = str(row.get(key or "", "")).strip() or name
        yield name, line, row


def draft_of(rows: list[Row], key: str | None) -> Draft:
    rows = _in_order(rows)
    about = {name: value for row in reversed(rows) for name, value in row.items()}
    draft = native.read({"transcript": rows})
    draft.id = as_text(about.get(key or ""))
    draft.started_at = as_moment(first(rows[0], *_TIME_FIELDS))
    native.describe(draft, {name: about[name] for name in about.keys() - {"id", "callid"}})
    return draft


def _in_order(rows: list[Row]) -> list[Row]:
    """By turn number or by time, where every row has one: help desks export newest first."""
    turns = [as_seconds(first(row, *_TURN_FIELDS)) for row in rows]
    runs = [turn for turn, _ in groupby(turns)]
    if None not in turns and runs.count(runs[0]) > 1:
        raise Invalid(
            f"has turn {quoted(first(rows[0], *_TURN_FIELDS))} twice; "
            "if it holds several conversations, name their column conversation_id"
        )
    times = [first(row, *_TIME_FIELDS) for row in rows]
    starts = [first(row, *_START_FIELDS) for row in rows]
    for keys in (turns, _moments(times), [_offset(each) for each in starts]):
        if None not in keys:
            return [rows[index] for index in _order(keys)]
    return rows


def _order(keys: list[Any]) -> list[int]:
    # In a newest-first export, messages sent in the same minute are newest first too.
    if keys[0] != keys[-1] and keys == sorted(keys, reverse=True):
        return list(reversed(range(len(keys))))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _offset(value: object) -> float | None:
    """Only a plain number can order rows: a clock starts again, and 1,200 has two readings."""
    return None if re.search(r":|,\d{3}", str(value)) else as_seconds(value)


def _moments(times: list[Any]) -> list[Any]:
    moments = [as_moment(time) for time in times]
    if None not in moments or not all(_DATE_AND_TIME.match(str(time)) for time in times):
        return moments

    from dateutil import parser

    # 01/02 is either date. That matters only if the two readings order the rows differently.
    try:
        readings = [
            [parser.parse(str(time), dayfirst=dayfirst, ignoretz=True) for time in times]
            for dayfirst in (False, True)
        ]
    except (ValueError, OverflowError):
        return moments
    in_order = [each for each in readings if each in (sorted(each), sorted(each, reverse=True))]
    orders = {tuple(_order(each)) for each in in_order or readings}
    if len(orders) > 1:
        raise Invalid(f"{quoted(times[0])} can be day or month first; write dates as 2027-01-31")
    return (in_order or readings)[0]
