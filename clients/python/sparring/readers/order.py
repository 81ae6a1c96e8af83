"""When messages were sent, and so their order: help desks and APIs often list the newest first."""

import re
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.readers.values import as_moment, as_seconds, first

Row = dict[str, Any]

TURN_FIELDS = [
    *(noun + end for noun in ("turn", "line") for end in ("", "id", "index", "number", "no")),
    *("seq", "sequence", "messageindex", "messagenumber"),
]
_TIMES = (
    *("timestamp", "createdat", "createtime", "sentat", "datetime", "time", "starttime"),
    *("created", "createdon", "createddate", "createdtime", "datecreated"),
    *("sent", "senttime", "sentdate", "datesent", "date"),
)
TIME_FIELDS = [
    start + name + zone
    for start in ("message", "comment", "")
    for name in _TIMES
    for zone in ("", "utc", "gmt")
]
START_FIELDS = ("startseconds", "start", "starttime", "offset")
_DATE = re.compile(
    r"(?=.{6,50}$).*\d[/.-]\d+[/.-]\d|(?=.{10,50}$).*[A-Za-z]{3}.*(\d{4}|\d:\d\d)",
)
# Days since 1900, as a spreadsheet saves a date that lost its format.
_SERIAL_DATE = re.compile(r"[45]\d{4}(\.\d+)?")
_DAY_AND_YEAR = re.compile(r"(?=.*\b\d{4}\b).*(?<![\d:])\d\d?(?![\d:])")
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]*( ?[ap]m)?", re.I)


def in_order(rows: list[Row]) -> list[Row]:
    """By turn number or by time, where every row has one."""
    turns = [as_seconds(first(row, *TURN_FIELDS)) for row in rows]
    runs = [turn for turn, _ in groupby(turns)]
    if None not in turns and runs.count(runs[0]) > 1:
        raise Invalid(
            f"has turn {quoted(first(rows[0], *TURN_FIELDS))} twice; "
            "if it holds several conversations, name their column conversation_id"
        )
    if None not in turns:
        return [rows[index] for index in _order(turns)]
    starts = [_offset(first(row, *START_FIELDS)) for row in rows]
    moments = _moments([time for row in rows if (time := time_of(row)) is not None])
    if len(moments) < len(rows):
        if None in starts and is_newest_first(moments):
            return rows[::-1]
        moments = [None]
    # A date that every row shares says nothing about their order.
    for keys in (moments, starts):
        if None not in keys and len(set(keys)) > 1:
            return [rows[index] for index in _order(keys)]
    return rows


def is_newest_first(keys: list[Any]) -> bool:
    return None not in keys and keys[:1] != keys[-1:] and keys == sorted(keys, reverse=True)


def time_of(row: Row) -> object:
    """As it is written. A spreadsheet may have the date and the time in a column each."""
    time = next((row[name] for name in TIME_FIELDS if name in row), None)
    return f"{row['date']} {time}" if "date" in row and _CLOCK.fullmatch(str(time)) else time


def is_dated(time: object) -> bool:
    """It names a day, and is more than a clock or an offset."""
    return bool(_DATE.match(str(time)) or _SERIAL_DATE.fullmatch(str(time)))


def sure_moment(time: object) -> datetime | None:
    """A time in any spelling, unless its day and month could be swapped."""
    if moment := as_moment(time):
        return moment
    readings = {reading[0] for reading in _readings([time])}
    # The parser would fill in a missing day or year from today's.
    return readings.pop() if len(readings) == 1 and _DAY_AND_YEAR.match(str(time)) else None


def _order(keys: list[Any]) -> list[int]:
    # In a newest-first export, messages sent in the same minute are newest first too.
    if is_newest_first(keys):
        return list(reversed(range(len(keys))))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _offset(value: object) -> float | None:
    """Only a plain number can order rows: a clock starts again, and 1,200 has two readings."""
    return None if re.search(r":|,\d{3}", str(value)) else as_seconds(value)


def _moments(times: list[object]) -> list[Any]:
    if all(_SERIAL_DATE.fullmatch(str(time)) for time in times):
        return [float(str(time)) for time in times]
    moments = [as_moment(time) for time in times]
    if None not in moments or not (readings := _readings(times)):
        return moments
    # 01/02 is either date. That matters only if the two readings order the rows differently.
    ordered = [each for each in readings if each in (sorted(each), sorted(each, reverse=True))]
    if len({tuple(_order(each)) for each in ordered or readings}) > 1:
        raise Invalid(f"{quoted(times[0])} can be day or month first; write dates as 2027-01-31")
    return (ordered or readings)[0]


def _readings(times: list[object]) -> list[list[datetime]]:
    """The times read month first, then day first. There are none unless each has a date."""
    if not all(_DATE.match(str(time)) for time in times):
        return []

    from dateutil import parser

    def read(time: str, dayfirst: bool) -> datetime:
        # After a year, the month always comes first. A zone's name, such as IST, is left out.
        dayfirst = dayfirst and not time[:4].isdigit()
        moment = parser.parse(time, dayfirst=dayfirst, tzinfos=lambda _, offset: offset or 0)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    try:
        return [[read(str(time), dayfirst) for time in times] for dayfirst in (False, True)]
    except (ValueError, OverflowError):
        return []
