"""A draft becomes a conversation: roles cast, tool calls placed, entries held to the contract."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.contract.from_json import from_dict
from sparring.contract.validation import validate
from sparring.readers.casting import cast
from sparring.readers.conversation import Conversation, Source
from sparring.readers.draft import Call, Draft, Line, Part, Speaker
from sparring.v1.transcript_pb2 import Entry

MAX_ENTRIES = 5000
_MAX_SPEAKERS = 200


def assemble(draft: Draft, source: Source, agent: str | None, insist: bool) -> Conversation:
    steps = [step for step in draft.lines if isinstance(step, Call) or _has_content(step)]
    lines = [step for step in steps if isinstance(step, Line)]
    roles = cast(_first_lines(lines), agent, insist)
    entries = list(_entries(steps, roles))
    if len(entries) > MAX_ENTRIES:
        raise Invalid(f"has {len(entries):,} entries, and the limit is {MAX_ENTRIES:,}")
    transcript = [_valid(entry, number) for number, entry in enumerate(entries, 1)]
    agents = [speaker for speaker, role in roles.items() if role == "agent"]
    names = {"" if speaker.part is Part.UNKNOWN else speaker.name for speaker in agents}
    return Conversation(
        id=draft.id or source.name,
        source=source,
        transcript=transcript,
        objective=draft.objective,
        hidden_context=draft.hidden_context,
        tool_calls_visible=draft.tool_calls_visible or any(e.tool_calls for e in transcript),
        agent_name=draft.agent_name or (names.pop() if len(names) == 1 else ""),
        started_at=draft.started_at,
        labels=draft.labels,
        notes=[*dict.fromkeys(draft.notes), *_notes(lines, roles)],
    )


def _has_content(line: Line) -> bool:
    return bool(line.text.strip() or line.calls)


def _first_lines(lines: list[Line]) -> dict[Speaker, str]:
    speakers: dict[Speaker, str] = {}
    for line in lines:
        if not line.speaker.label:
            raise Invalid(
                f"does not say who said {quoted(line.text)}; "
                "export it with speaker labels or one channel for each speaker"
            )
        speakers.setdefault(line.speaker, line.text)
        if len(speakers) > _MAX_SPEAKERS:
            raise Invalid(f"has more than {_MAX_SPEAKERS} speakers")
    return speakers


def _entries(steps: list[Line | Call], roles: dict[Speaker, str]) -> Iterator[dict[str, Any]]:
    """An entry's calls came before its words, so a call waits for the agent's next line."""
    waiting: list[dict[str, object]] = []
    for step in steps:
        if isinstance(step, Call):
            waiting.append(step.as_fields())
        elif role := roles.get(step.speaker):
            if waiting and role != "agent":
                yield {"role": "agent", "tool_calls": waiting}
                waiting = []
            yield {
                "role": role,
                "content": step.text,
                "tool_calls": waiting + [call.as_fields() for call in step.calls],
                "start_seconds": step.start,
                "end_seconds": step.end,
            }
            waiting = []
    if waiting:
        yield {"role": "agent", "tool_calls": waiting}


def _valid(data: dict[str, Any], number: int) -> Entry:
    try:
        entry = from_dict(data, Entry)
        validate(entry)
    except Invalid as error:
        raise Invalid(f"entry {number}: {error.message}") from None
    return entry


def _notes(lines: list[Line], roles: dict[Speaker, str]) -> Iterator[str]:
    for speaker, count in Counter(line.speaker for line in lines).items():
        if speaker not in roles:
            yield f"Left out {count} {'line' if count == 1 else 'lines'} of {speaker}."
    customers = [speaker for speaker, role in roles.items() if role == "customer"]
    expected = (Part.CUSTOMER, Part.UNKNOWN) if len(customers) == 1 else (Part.CUSTOMER,)
    if any(speaker.part not in expected for speaker in customers):
        yield f"Read as the customer: {', '.join(map(str, customers))}."
