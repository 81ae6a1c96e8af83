"""A request as a test sees it, and the answers that a test can give."""

import json
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

CUSTOMER_LINE = (
    "I was charged twice this month and I still do not see why. What will you do about it?"
)
NOTE = "The agent spoke to this point in its first reply."
AGENT_LINE = "I am sorry about that. Let me look into it for you."


@dataclass
class Request:
    raw: bytes
    headers: Mapping[str, str]
    body: dict[str, Any]
    disconnected: bool = False
    """The client hung up before the answer was complete."""

    @cached_property
    def text(self) -> str:
        """All that the model is shown."""
        contents = [
            self.body.get("system", ""),
            *(each.get("content") or "" for each in self.body["messages"]),
        ]
        return "\n".join(
            block.get("text") or json.dumps(block)
            for content in contents
            for block in blocks(content)
        )

    @property
    def schema(self) -> dict[str, Any]:
        claude = self.body.get("output_config", {}).get("format")
        shape = claude or self.body.get("response_format", {}).get("json_schema", {})
        return dict(shape.get("schema", {}))

    @property
    def kind(self) -> str:
        """Who is asking: "judge", "customer", or "agent" for any other prompt."""
        fields = self.schema.get("properties", {})
        return "judge" if "findings" in fields else "customer" if "reveal" in fields else "agent"

    def section(self, tag: str) -> list[Any]:
        """The JSON lines of one part of our prompts, such as `transcript`."""
        found = re.search(rf"^<{tag}>\n(.*?)\n</{tag}>$", self.text, re.M | re.S)
        return [json.loads(line) for line in found[1].split("\n")] if found else []


@dataclass
class Answer:
    text: str = ""
    stop_reason: str | None = "end_turn"
    tool_calls: Sequence[tuple[str, dict[str, Any]]] = ()
    status: int = 200
    """With any other, `text` is the error's message."""
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    """Seconds before the first byte."""
    held_until: threading.Event | None = None
    stream_error: str = ""
    """The type of an error event that ends a stream, after `text`."""
    if_asked: Sequence[str] = ()
    """Fields of the JSON in `text` that are left out unless the request's schema has them."""

    def fitted_to(self, request: Request) -> "Answer":
        if not (unasked := set(self.if_asked) - request.schema.get("properties", {}).keys()):
            return self
        kept = {name: value for name, value in json.loads(self.text).items() if name not in unasked}
        return replace(self, text=json.dumps(kept))


def blocks(content: str | list[dict[str, Any]]) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content


def customer_says(message: str = CUSTOMER_LINE, **fields: object) -> Answer:
    turn = {
        "reveal": [],
        "message": message,
        "status": "open",
        "mood": "frustrated",
        "satisfaction": 0.3,
    }
    return Answer(json.dumps(turn | fields), if_asked=("mood", "satisfaction"))


def judge_finds(
    request: Request, answers: Mapping[str, str] | None = None, met: bool = True
) -> Answer:
    """Give `answers` by question id, and for the rest full marks or none."""
    agent = next(entry["n"] for entry in request.section("transcript") if entry["role"] == "agent")
    usual = {True: ("met", "excellent"), False: ("missed", "absent")}[met]
    findings = [
        {
            "id": question["id"],
            "entries": [agent],
            "note": NOTE,
            "answer": (answers or {}).get(question["id"], usual[question["kind"] == "rating"]),
        }
        for question in request.section("questions") + request.section("objective")
    ]
    coaching = {
        "strengths": ["Stayed calm."],
        "improvements": ["Recap at the end."],
        "summary": "A short exchange.",
    }
    return Answer(json.dumps({"findings": findings} | coaching))


def usual_answer(request: Request) -> Answer:
    if request.kind == "judge":
        return judge_finds(request)
    return customer_says() if request.kind == "customer" else Answer(AGENT_LINE)
