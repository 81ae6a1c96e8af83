"""`sparring transcript`: show how a file is read, before paying to score it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from sparring.cli import output
from sparring.cli.exits import ExitCode
from sparring.contract.to_json import enum_name, to_dict
from sparring.readers import Conversation, Unreadable, read
from sparring.reports.wording import call_text
from sparring.v1.transcript_pb2 import Entry, Role

Agent = Annotated[
    str | None,
    typer.Option(
        metavar="SPEAKER",
        help="Who the agent is, if the file does not say. Put commas between several.",
    ),
]


def transcript(
    file: Annotated[Path, typer.Argument(help="A transcript, or a file of many.")],
    agent: Agent = None,
    as_json: output.AsJson = False,
) -> None:
    """Show how a transcript file is read. With --json, each conversation is one line."""
    failed = False
    for found in read(file, agent, insist=True):
        if isinstance(found, Unreadable):
            output.complain(found.error.message)
            failed = True
            continue
        if as_json:
            print(json.dumps({"transcript": [to_dict(entry) for entry in found.transcript]}))
        else:
            _print_table(found)
        note_reading(found)
    if failed:
        raise typer.Exit(ExitCode.BAD_INPUT)


def note_reading(conversation: Conversation) -> None:
    for note in conversation.notes:
        output.note(f"{conversation.source}: {note}")


def _print_table(found: Conversation) -> None:
    output.out.print(output.text(found.id, "bold"), soft_wrap=True)
    if found.objective:
        output.out.print(output.text(f"Objective: {found.objective}"))
    print_transcript(found.transcript)


def print_transcript(entries: Sequence[Entry]) -> None:
    rows = (
        (number, _clock(entry), enum_name(Role, entry.role), "\n".join(_lines(entry)))
        for number, entry in enumerate(entries, 1)
    )
    output.print_table(("#", "Time", "Role", "Said"), rows)


def _clock(entry: Entry) -> str:
    minutes, seconds = divmod(int(entry.start_seconds), 60)
    return f"{minutes}:{seconds:02}" if entry.HasField("start_seconds") else ""


def _lines(entry: Entry) -> Iterator[str]:
    yield from (f"[tool] {call_text(call)}" for call in entry.tool_calls)
    if entry.content:
        yield entry.content
