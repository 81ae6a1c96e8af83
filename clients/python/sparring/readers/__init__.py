"""Transcripts from the files that teams have, whichever tool wrote them."""

from collections.abc import Iterator
from pathlib import Path

from sparring.contract.errors import Invalid
from sparring.readers.assembly import assemble
from sparring.readers.conversation import Conversation, Source, Unreadable
from sparring.readers.files import found_in
from sparring.readers.folders import files_in

__all__ = ["Conversation", "Source", "Unreadable", "files_in", "read"]

# A log of something else would otherwise give an error for each of its million lines.
_PATIENCE = 1000


def read(
    path: Path, agent: str | None = None, *, insist: bool = False
) -> Iterator[Conversation | Unreadable]:
    """Each conversation in a file, in order. Bad input is yielded as `Unreadable`, never raised.

    `agent` names the agent's speaker, or several with commas between. Where it names nobody, a
    conversation that states every role is read as it says, unless you `insist`.
    """
    any_read = False
    try:
        for tried, (source, draft) in enumerate(found_in(path)):
            if tried == _PATIENCE and not any_read:
                raise Invalid(f"is given up, as none of its first {tried:,} records can be read")
            try:
                yield assemble(draft(), source, agent, insist)
                any_read = True
            except Invalid as error:
                yield _unreadable(source, error.message)
    except Invalid as error:
        yield _unreadable(Source(path), error.message)
    except OSError as error:
        yield _unreadable(Source(path), error.strerror or "cannot be read")


def _unreadable(source: Source, message: str) -> Unreadable:
    is_placed = message.startswith(f"{source.path}:")
    return Unreadable(source, Invalid(message if is_placed else f"{source}: {message}"))
