"""Writing to the terminal. Results go to standard output, and all else to standard error."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sparring.contract.printable import printable

if TYPE_CHECKING:
    from google.protobuf.message import Message

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def _note_bypassed_server(local: bool) -> bool:
    if local and os.environ.get("SPARRING_URL"):
        note("With --local, SPARRING_URL is not used: whatever is stored stays on this machine.")
    return local


Local = Annotated[
    bool,
    typer.Option(
        "--local",
        help="Use the embedded models: no key, no network.",
        callback=_note_bypassed_server,
    ),
]

# With markup off, "[red]" in a transcript is only text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_PIPED_TABLE_WIDTH = 200


def text(value: object, style: str = "") -> Text:
    """Anyone's text, made unable to move the cursor or recolour the terminal."""
    return Text(printable(str(value)), style)


def print_json(message: "Message") -> None:
    from sparring.contract.to_json import to_json

    print(to_json(message, indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(text(header), overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    # In a pipe nobody has chosen a width, and a folded id cannot be searched for.
    (out if out.is_terminal else Console(width=_PIPED_TABLE_WIDTH)).print(table)


def note(message: str) -> None:
    err.print(text(message, "dim"), soft_wrap=True)


def complain(message: str) -> None:
    err.print(Text("Error: ", "bold red") + text(message, "not bold default"), soft_wrap=True)


def cost(cents: float | None) -> str:
    return "unpriced" if cents is None else f"${cents / 100:,.4f}"
