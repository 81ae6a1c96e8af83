"""One message a row, as CSV and some JSON have it: rows grouped and put in order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from sparring.readers import native
from sparring.readers.draft import Draft
from sparring.readers.order import Row, in_order, time_of
from sparring.readers.values import as_text

_CONVERSATIONS = (
    *("conversation", "conv", "convo", "dialogue", "dialog", "call", "chat", "ticket", "case"),
    *("interaction", "session", "thread"),
)
# These count last: a help desk's contact is a person, who may have many tickets.
_OTHERS = ("transcript", "contact", "recording", "file")
ID_ENDINGS = ("id", "sid", "uuid", "guid", "number", "no", "key", "ref")
_ID_FIELDS = [
    *(noun + ending for noun in _CONVERSATIONS for ending in ID_ENDINGS),
    *_CONVERSATIONS,
    *(noun + ending for noun in _OTHERS for ending in ID_ENDINGS),
    *("recording", "file", "filename"),
]


def id_field(names: Iterable[str]) -> str | None:
    """The field that says which conversation a row belongs to."""
    present = set(names)
    return next((name for name in _ID_FIELDS if name in present), None)


def grouped(
    rows: Callable[[], Iterator[tuple[int, Row]]], key: str | None
) -> Iterator[tuple[int, list[Row]]]:
    """Each conversation's first line and rows, as soon as its last row has gone by.

    The rows are gone through twice, so that only unfinished conversations are held. One that is
    too long is cut just past the limit, for its reader to refuse.
    """

    def keyed() -> Iterator[tuple[str, int, Row]]:
        return _keyed(rows() if key else islice(rows(), native.MAX_MESSAGES + 1), key)

    last_lines = {name: line for name, line, _ in keyed()}
    unfinished: dict[str, tuple[int, list[Row]]] = {}
    for name, line, row in keyed():
        _, group = unfinished.setdefault(name, (line, []))
        if len(group) <= native.MAX_MESSAGES:
            group.append(row)
        if last_lines.get(name) == line:
            yield unfinished.pop(name)


def _keyed(rows: Iterator[tuple[int, Row]], key: str | None) -> Iterator[tuple[str, int, Row]]:
    name = ""
    for line, row in rows:
        # A spreadsheet's merged cell names a conversation on its first row only.
        name = str(row.get(key or "", "")).strip() or name
        yield name, line, row


def draft_of(rows: list[Row], key: str | None) -> Draft:
    rows = in_order(rows)
    about = {name: value for row in reversed(rows) for name, value in row.items()}
    draft = native.read({"transcript": rows})
    draft.id = as_text(about.get(key or ""))
    about |= {"createdat": time_of(rows[0])}
    native.describe(draft, {name: about[name] for name in about.keys() - {"id", "callid"}})
    return draft
