"""A manifest: a CSV file that says, for each transcript file, what the file itself does not."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sparring.contract.errors import Invalid, quoted
from sparring.readers.cells import cells_in, top_rows
from sparring.readers.order import sure_moment
from sparring.readers.values import folded

_MAX_BYTES = 64 * 2**20
_HEADINGS = {
    "file": ("file", "filename", "path", "filepath"),
    "call_id": ("callid", "id"),
    "agent": ("agent", "agentname", "agentid"),
    "speaker": ("speaker", "agentspeaker"),
    "started_at": ("startedat", "starttime", "date"),
    "objective": ("objective",),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}


@dataclass(frozen=True, slots=True)
class Listing:
    file: Path
    call_id: str = ""
    agent: str = ""
    speaker: str = ""
    """The agent, as the file names its speakers."""
    started_at: datetime | None = None
    objective: str = ""
    labels: dict[str, str] = field(default_factory=dict)


def load_manifest(path: Path) -> dict[Path, Listing]:
    """Listings by resolved path. Any mistake fails it whole, before a wrong call is stored."""
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise Invalid(f"{path}: is larger than {_MAX_BYTES // 2**20} MB")
    rows = _table(path)
    header_line, header = next(rows)
    columns = [_COLUMNS.get(folded(heading), heading) for heading in header]
    if twice := [column for column, count in Counter(columns).items() if column and count > 1]:
        raise Invalid(f"{path}:{header_line}: two columns give {quoted(twice[0])}")

    listings: dict[Path, Listing] = {}
    ids: set[str] = set()
    for line, cells in rows:
        if cells == header:
            continue
        try:
            listing = _listing(columns, cells, path.parent)
            if (file := listing.file.resolve()) in listings:
                raise Invalid(f"the file {quoted(listing.file, 200)} is listed twice")
            if listing.call_id and listing.call_id in ids:
                raise Invalid(f"the call id {quoted(listing.call_id)} is given twice")
        except Invalid as error:
            raise Invalid(f"{path}:{line}: {error.message}") from None
        listings[file] = listing
        ids.add(listing.call_id)
    if not listings:
        raise Invalid(f"{path}: lists no files")
    return listings


def _listing(columns: list[str], cells: list[str], folder: Path) -> Listing:
    if any(cells[len(columns) :]):
        raise Invalid("has more cells than the header; put quotes around text with a separator")
    row = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
    known = {column: row.pop(column, "") for column in _HEADINGS}
    file, written = known.pop("file"), known.pop("started_at")
    if not file or "\0" in file:
        raise Invalid("names no file")
    if (started_at := sure_moment(written)) is None and written:
        raise Invalid(f"write started_at like 2027-01-31 or 2027-01-31T09:30Z: {quoted(written)}")
    return Listing(folder / file.replace("\\", "/"), started_at=started_at, labels=row, **known)


def _table(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The header, then the rows. The header is the top row with a file column and most others."""
    try:
        tops = top_rows(path)
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    headers = [
        (len(cells), -line, separator)
        for separator, top in tops.items()
        for line, cells in top
        if any(folded(cell) in _HEADINGS["file"] for cell in cells)
    ]
    if not headers:
        raise Invalid(f"{path}: needs a header row, such as: file,call_id,agent,speaker")
    _, line, separator = max(headers, key=lambda header: header[:2])
    return (row for row in cells_in(path, separator, strict=True) if row[0] >= -line)
