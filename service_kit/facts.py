"""Whether a hidden fact has come out. The transcript is the only record of that."""

import re
from collections.abc import Sequence

from sparring.v1.transcript_pb2 import ROLE_CUSTOMER, Entry

# In ASCII alone, since Chinese and Japanese put no space between words.
_WORD = re.compile(r"[A-Za-z0-9]+|\S")


def revealed_at(wording: str, transcript: Sequence[Entry]) -> int | None:
    """The number, from 1, of the customer entry that first holds this wording."""
    if wanted := _spaced(wording):
        for number, entry in enumerate(transcript, 1):
            if entry.role == ROLE_CUSTOMER and _holds(_spaced(entry.content), wanted):
                return number
    return None


def _holds(said: str, wanted: str) -> bool:
    """Whole words only: "It ends in 4417" does not give away "It ends in 44"."""
    return wanted in said and _words(wanted) in _words(said)


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text))} "


def _spaced(text: str) -> str:
    return " ".join(text.split())
