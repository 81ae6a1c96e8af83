"""What is sent to a chat model and what comes back, whoever serves it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from pydantic_core import to_json

from service_kit.settings import Effort
from sparring.contract.errors import ModelFailed

OnText = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    """The JSON Schema of its arguments."""


@dataclass(frozen=True, slots=True)
class ToolUse:
    id: str
    name: str
    arguments: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    parts: Sequence[str]
    tool_uses: Sequence[ToolUse] = ()
    tool_results: Sequence[tuple[str, str]] = ()
    """For each use in the message before, its id and what it returned."""
    blocks: Sequence[Mapping[str, Any]] = ()
    """An earlier reply's `blocks`, which are sent in place of its parts and uses."""


@dataclass(frozen=True, slots=True)
class Prompt:
    model: str
    system: Sequence[str]
    """The stable part, which is cached. The most widely shared text goes first."""
    messages: Sequence[Message]
    max_tokens: int
    """Room for the answer. A back end adds room for thinking."""
    effort: Effort = "medium"
    think: bool = True
    """False asks for no thinking, where the model allows that."""
    schema: Mapping[str, Any] | None = None
    """The JSON Schema that the answer must follow."""
    continues: bool = False
    """The next prompt will start with these messages, so they are cached too."""
    tools: Sequence[Tool] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    tool_uses: Sequence[ToolUse] = ()
    blocks: Sequence[Mapping[str, Any]] = ()
    """Where tools were offered, the reply as Claude wrote it.

    Its thinking must go back untouched, and is bound to all that came before. So a conversation
    with tools is only ever added to.
    """

    def as_message(self) -> Message:
        return Message("assistant", [self.text], self.tool_uses, blocks=self.blocks)


class Backend(Protocol):
    async def send(self, prompt: Prompt, on_text: OnText | None) -> Reply:
        """Make one attempt and `charge` for it. With `on_text`, stream text alone."""

    def is_priced(self, model: str) -> bool: ...

    async def close(self) -> None: ...


class Unusable(ModelFailed):
    """The answer is cut off, refused or malformed. The message never quotes it."""


class Transient(ModelFailed):
    """The attempt failed in a way that the next may not."""


class Overloaded(Transient):
    """The provider asks for fewer calls."""


def as_data(value: object) -> str:
    """One line of JSON, in which people's text cannot pose as a label, a tag or a new line."""
    line = to_json(value).decode()
    for mark, escape in _ESCAPES:
        line = line.replace(mark, escape)
    return line


_ESCAPES = [(mark, f"\\u{ord(mark):04x}") for mark in "<\x85\u2028\u2029"]
