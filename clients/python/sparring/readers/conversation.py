"""What reading a file yields."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from sparring.contract.errors import Invalid
from sparring.v1.transcript_pb2 import Entry


@dataclass(frozen=True, slots=True)
class Source:
    """Where a conversation was found. `line` or `item` is set when its file can hold many."""

    path: Path
    line: int | None = None
    item: int | None = None

    @property
    def place(self) -> str:
        return (f":{self.line}" if self.line else "") + (f"#{self.item}" if self.item else "")

    @property
    def name(self) -> str:
        """The id of a conversation that has none of its own."""
        return self.path.name + self.place

    def __str__(self) -> str:
        return f"{self.path}{self.place}"


@dataclass(frozen=True, slots=True)
class Conversation:
    """A valid transcript with an agent and a customer in it, and what its file says about it."""

    id: str
    source: Source
    transcript: list[Entry]
    objective: str = ""
    hidden_context: str = ""
    # The source shows every tool call, so none means that the agent made none.
    tool_calls_visible: bool = False
    agent_name: str = ""
    started_at: datetime | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    # What a person should know about the reading, such as whose lines were left out.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file, or one conversation in it, that cannot be read. The message names `source`."""

    source: Source
    error: Invalid
