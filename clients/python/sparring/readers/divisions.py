"""Signs that rows with no conversation id hold several conversations all the same."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from sparring.contract.errors import Invalid, quoted
from sparring.readers import messages
from sparring.readers.draft import Speaker
from sparring.readers.order import START_FIELDS, TIME_FIELDS, TURN_FIELDS, Row
from sparring.readers.rows import ID_ENDINGS
from sparring.readers.values import as_seconds, first

# These may change in the course of one conversation.
_OF_A_MESSAGE = {
    *(*TURN_FIELDS, *TIME_FIELDS, *START_FIELDS, *messages.TEXT_FIELDS),
    *("end", "endtime", "endseconds", "duration", "confidence", "language", "channel", "status"),
    *("sentiment", "emotion", "intent", "topic", "stage", "phase", "section"),
}
_WITHIN_A_CONVERSATION = ("agent", "turn", "line", "speaker", "sender", "author")
_HALF_A_DAY = 12 * 3600


def unnamed_id(columns: list[str], rows: Iterable[tuple[int, Row]]) -> str | None:
    """An id that changes, but that two speakers share, cannot be a message's or a speaker's."""
    suspects = {
        name
        for name in columns
        if name.endswith(ID_ENDINGS) and not name.startswith(_WITHIN_A_CONVERSATION)
    }
    shared: set[str] = set()
    changing: set[str] = set()
    for (_, above), (_, row) in pairwise(rows if suspects else ()):
        is_reply = messages.speaker_of(above) != messages.speaker_of(row)
        for name in suspects.intersection(row | above):
            if name in row and row[name] != above.get(name):
                changing.add(name)
            elif name in above and is_reply:
                shared.add(name)
    if "id" in shared:
        return "id"
    if doubtful := sorted(shared & changing):
        raise _may_divide(doubtful[0])
    return None


def check_is_one(rows: list[Row]) -> None:
    speakers = [messages.speaker_of(row) for row in rows]
    for name in rows[0]:
        if name not in _OF_A_MESSAGE and _divides(name, rows, speakers):
            raise _may_divide(name)
    if _starts_again(rows, speakers):
        raise Invalid(
            "has times that start again; "
            "if it holds several conversations, add a column conversation_id"
        )


def _may_divide(column: str) -> Invalid:
    return Invalid(
        f"has a column {quoted(column)} that may tell conversations apart; "
        "name it conversation_id if it does, and else remove it"
    )


def _divides(name: str, rows: list[Row], speakers: list[Speaker]) -> bool:
    """As a subject does: each value has one stretch of rows, with an exchange in it."""
    seen: set[str] = set()
    for value, run in groupby(zip(rows, speakers, strict=True), lambda pair: pair[0].get(name)):
        if not value or value in seen or len({speaker for _, speaker in run}) < 2:
            return False
        seen.add(value)
    return len(seen) > 1


def _starts_again(rows: list[Row], speakers: list[Speaker]) -> bool:
    """One speaker's times run one way, whether rows are by time, newest first or by channel."""
    last: dict[Speaker, float] = {}
    directions: set[bool] = set()
    for row, speaker in zip(rows, speakers, strict=True):
        if (start := as_seconds(first(row, *START_FIELDS))) is None:
            return False
        # A longer step is a clock passing midnight.
        if 0 < abs(step := start - last.get(speaker, start)) < _HALF_A_DAY:
            directions.add(step > 0)
        last[speaker] = start
    return len(directions) > 1
