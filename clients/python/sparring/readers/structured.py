"""Finds the conversations in parsed JSON or YAML, and the reader for each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, Protocol

from sparring.contract.errors import Invalid, quoted
from sparring.readers import messages, native, rows
from sparring.readers.conversation import Source
from sparring.readers.draft import Draft, Found
from sparring.readers.order import time_of
from sparring.readers.values import expecting, fields, first_item
from sparring.readers.vendors import (
    amazon_connect,
    amazon_transcribe,
    assemblyai,
    azure,
    deepgram,
    google_insights,
    google_speech,
    intercom,
    retell,
    vapi,
    vcon,
)


class Reader(Protocol):
    """A module that reads one format. `data` has its field names folded."""

    NAME: str

    def matches(self, data: dict[str, Any]) -> bool: ...

    def read(self, data: dict[str, Any]) -> Draft: ...


# The loosest shape comes last.
_READERS: list[Reader] = [
    vcon,
    intercom,
    retell,
    vapi,
    amazon_connect,
    amazon_transcribe,
    deepgram,
    azure,
    google_insights,
    google_speech,
    assemblyai,
    native,
]
_OURS = ("id", "objective", "labels")
# Where webhooks and list endpoints put their payload.
_ENVELOPES = (
    *("message", "call", "chat", "data", "item", "response", "analysisinput", "conversation"),
    *("conversations", "calls", "chats", "items", "results", "vcon", "vcons", "transcript"),
)


def found_in(data: object, source: Source) -> Iterator[Found]:
    records = _records_in(data)
    top = list(islice(records, 2))
    for number, record in enumerate(chain(top, records), 1):
        yield replace(source, item=number if len(top) > 1 else None), partial(_draft_of, record)


def _records_in(data: object) -> Iterator[object]:
    """Each conversation's own data, out of any envelope or list around it."""
    if isinstance(data, list):
        items = (fields(item) for item in data if isinstance(item, dict))
        if any(map(is_lone_message, items)) or not any(isinstance(i, dict | list) for i in data):
            yield from _conversations_among(data)
        else:
            for item in data:
                yield from _records_in(item)
    elif isinstance(data, dict) and not _reader_for(known := fields(data)):
        name = next((name for name in _ENVELOPES if _is_payload(known.get(name))), None)
        payload = known[name] if name else None
        if name in ("transcript", "conversation") and isinstance(payload, dict):
            # One of our rows around a vendor's export.
            payload = payload | {key: known[key] for key in _OURS if key in known}
        yield from _records_in(payload) if payload and not _list_fault(known) else [data]
    else:
        yield data


def _list_fault(data: dict[str, Any]) -> str | None:
    """Why a list endpoint's answer cannot be taken for a whole conversation, in order."""
    if not is_lone_message(message := first_item(data.get("data"))):
        return None
    if data.get("hasmore"):
        return "is one page of a longer transcript; join the pages and drop has_more"
    if data.get("object") == "list" and not time_of(message):
        return "is a list with no times, which may be newest first; save `data` alone, oldest first"
    return None


def _is_payload(value: object) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _conversations_among(data: list[object]) -> Iterator[object]:
    """A flat list of messages is one conversation, unless each says which it belongs to."""
    key = rows.id_field(first_item(data))
    items = [fields(item) if isinstance(item, dict) else {} for item in data] if key else []
    if key and all(key in item and messages.is_message(item) for item in items):
        for _, group in rows.grouped(lambda: enumerate(items), key):
            yield {"id": group[0][key], "transcript": group}
    else:
        yield {"transcript": data}


def is_lone_message(item: dict[str, Any]) -> bool:
    return messages.is_message(item) and not _reader_for(item)


def _draft_of(record: object) -> Draft:
    data = fields(record)
    if not (reader := _reader_for(data)):
        raise Invalid(
            _list_fault(data)
            or "is not a transcript in a known format: expected `transcript` or `messages`, "
            f"or a vendor's export, but it has {quoted(', '.join(data), 100)}"
        )
    with expecting(reader.NAME):
        draft = reader.read(data)
    native.describe(draft, data)
    return draft


def _reader_for(data: dict[str, Any]) -> Reader | None:
    return next((reader for reader in _READERS if reader.matches(data)), None)
