"""Whether a hidden fact has come out. The transcript is the only record of that."""

from collections.abc import Sequence

from sparring.v1.transcript_pb2 import ROLE_CUSTOMER, Entry


def revealed_at(wording: str, transcript: Sequence[Entry]) -> int | None:
    """The number, from 1, of the customer entry that first holds this wording."""
    if wanted := _spaced(wording):
        for number, entry in enumerate(transcript, 1):
            if entry.role == ROLE_CUSTOMER and wanted in _spaced(entry.content):
                return number
    return None


def _spaced(text: str) -> str:
    return " ".join(text.split())
