"""A conversation as its file has it, before anyone is cast as agent or customer."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from sparring.contract.errors import Invalid, quoted
from sparring.readers.conversation import Source
from sparring.readers.values import as_text, parse_json


class Part(Enum):
    """The part that a file gives to a speaker."""

    UNKNOWN = auto()
    CUSTOMER = auto()
    AGENT = auto()
    # The agent, unless a person is.
    BOT = auto()
    # Not a party to the conversation: menus, notices, private notes.
    ASIDE = auto()


_LABELS = {
    Part.CUSTOMER: r"customer|user|end ?user|client|caller|visitor|contact|lead|prospect",
    Part.AGENT: r"((human|live|support|service|sales|customer (service|support|care)) )?"
    r"(agent|rep|representative|advis[eo]r)|csr|customer (service|support|care)|agent \w+( \w+)?",
    Part.BOT: r"(ai |virtual )?assistant|ai|(chat|voice|custom )?bot|(automated|virtual|ai) agent",
    Part.ASIDE: r"system( message)?|ivr|(private|internal|agent) notes?",
}


@lru_cache(maxsize=1024)
def part_named(label: str) -> Part:
    """The part that a label states outright, as `AGENT`, `Agent 2` and `Sam (agent)` do."""
    plain = normalize("NFKC", label).lower()
    pieces = [re.findall(r"[^\W\d_]+", piece) for piece in re.split(r"[(\[]| - ", plain)]
    parts = {_part_of(" ".join(words)) for words in pieces} - {Part.UNKNOWN}
    return parts.pop() if len(parts) == 1 else Part.UNKNOWN


def _part_of(words: str) -> Part:
    # From the last, so that "agent note" is not taken for an agent called Note.
    named = (part for part in reversed(_LABELS) if re.fullmatch(_LABELS[part], words))
    return next(named, Part.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Speaker:
    """`--agent` matches the label or the name."""

    label: str
    part: Part = Part.UNKNOWN
    name: str = ""

    @classmethod
    def called(cls, label: object, name: object = None, part: Part | None = None) -> "Speaker":
        # An accent may be saved with its letter or after it, and the speaker is the same.
        label, name = (normalize("NFC", as_text(each).strip()) for each in (label, name))
        if not label:
            label, name = name, ""
        return cls(label, part or part_named(label), name)

    def __str__(self) -> str:
        return quoted(self.label) + (f" ({quoted(self.name)})" if self.name else "")


PRIVATE_NOTE = Speaker("private note", Part.ASIDE)


@dataclass(slots=True)
class Call:
    """A tool call. Standing alone in a draft, it goes with what the agent says next."""

    name: object
    arguments: object = None
    result: object = None

    def as_fields(self) -> dict[str, object]:
        return {"name": self.name, "arguments": _named(self.arguments), "result": self.result}


def _named(arguments: object) -> object:
    """Arguments as one object. Whatever has no such reading is kept whole under `arguments`."""
    if isinstance(arguments, str):
        try:
            arguments = parse_json(arguments or "{}")
        except Invalid:
            return {"arguments": arguments}
    if isinstance(arguments, list) and all(isinstance(item, dict) for item in arguments):
        merged = {name: value for item in arguments for name, value in item.items()}
        if len(merged) == sum(map(len, arguments)):
            return merged
    return arguments if isinstance(arguments, dict | None) else {"arguments": arguments}


@dataclass(slots=True)
class Line:
    speaker: Speaker
    text: str
    start: float | None = None
    end: float | None = None
    calls: list[Call] = field(default_factory=list)


@dataclass(slots=True)
class Draft:
    """What every reader returns."""

    lines: list[Line | Call] = field(default_factory=list)
    id: str = ""
    objective: str = ""
    hidden_context: str = ""
    tool_calls_visible: bool = False
    agent_name: str = ""
    started_at: datetime | None = None
    labels: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _waiting: dict[str, deque[Call]] = field(default_factory=dict)

    def say(
        self, speaker: Speaker, text: object, start: float | None = None, end: float | None = None
    ) -> None:
        self.lines.append(Line(speaker, as_text(text).strip(), start, end))

    def call(self, call_id: object, name: object, arguments: object) -> None:
        call = Call(name, arguments)
        self.lines.append(call)
        self._waiting.setdefault(as_text(call_id or name), deque()).append(call)

    def answer(self, call_id: object, result: object) -> None:
        """Give a result to its call. Where an id is used again, the oldest call takes it."""
        if not (waiting := self._waiting.get(as_text(call_id))):
            raise Invalid(f"has a tool result for {quoted(call_id)}, but no such call before it")
        waiting.popleft().result = result


# A draft is made on demand, so that its failure is its own and the file reads on.
Found = tuple[Source, Callable[[], Draft]]
