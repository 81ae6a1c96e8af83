"""Masking a conversation, in which a question or a field's name may say what a value is."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from google.protobuf.struct_pb2 import Struct, Value

from service_kit.masking.named import Secret, candidates
from service_kit.masking.numbers import Hide
from service_kit.masking.text import mask, placeholder
from sparring.v1.transcript_pb2 import Entry

# In a field named for a secret, these say how a check went, which the judge must see.
_OUTCOME = re.compile(
    r"(?:not[ _]|in|un|mis)?(?:ok|valid|correct|verified|match|sent|set|reset|changed|updated"
    r"|accepted|rejected|wrong|failed|expired|b?locked|required|success|true|false)",
    re.I,
)


def mask_transcript(transcript: Sequence[Entry], hide: Hide = placeholder) -> list[Entry]:
    """A masked copy: words, tool calls, and the bare answer to a question like "your PIN?"."""
    masked: list[Entry] = []
    asked_for: list[Secret] = []
    for _, entries in groupby(transcript, key=lambda entry: entry.role):
        turn = list(entries)
        masked += [_masked_entry(entry, asked_for, hide) for entry in turn]
        said = "\n".join([entry.content for entry in turn])
        asked_for = [secret for secret in candidates(said) if secret.mention.search(said)]
    return masked


def _masked_entry(original: Entry, asked_for: Sequence[Secret], hide: Hide) -> Entry:
    entry = Entry()
    entry.CopyFrom(original)
    entry.content = mask(original.content, hide)
    for secret in asked_for:
        entry.content = secret.mask_bare_answer(entry.content, hide)
    for call in entry.tool_calls:
        _mask_struct(call.arguments, hide)
        _mask_value(call.result, hide)
    return entry


def _mask_struct(struct: Struct, hide: Hide, within: str = "") -> None:
    for name, value in struct.fields.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
        inherited = within if name in ("value", "old", "new", "current") else ""
        kinds = (secret.kind for secret in candidates(name) if secret.field_name.search(words))
        _mask_value(value, hide, next(kinds, inherited))
    for number, name in enumerate(sorted(struct.fields), 1):
        if (shown := mask(name, hide)) != name:
            shown += f" {number}" if shown in struct.fields else ""
            struct.fields[shown].CopyFrom(struct.fields[name])
            del struct.fields[name]


def _mask_value(value: Value, hide: Hide, kind: str = "") -> None:
    """`kind` is the secret that the value's field is named for, if any."""
    masked = partial(hide, kind) if kind else partial(mask, hide=hide)
    match value.WhichOneof("kind"):
        case "string_value" if value.string_value and not _OUTCOME.fullmatch(value.string_value):
            value.string_value = masked(value.string_value)
        case "number_value":
            digits = f"{value.number_value:.0f}"
            if (hidden := masked(digits)) != digits:
                value.string_value = hidden
        case "struct_value":
            _mask_struct(value.struct_value, hide, kind)
        case "list_value":
            for item in value.list_value.values:
                _mask_value(item, hide, kind)
