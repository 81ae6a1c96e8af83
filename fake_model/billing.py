"""Token counts under Anthropic's caching rules, with a token taken as four characters."""

import json
import math
from typing import Any

from fake_model.answers import blocks

_LOOKBACK_BLOCKS = 20
_SMALLEST_CACHED = {
    "claude-haiku-4-5": 4096,
    "claude-sonnet-5": 1024,
    "claude-sonnet-4-6": 1024,
    "claude-opus-4-8": 1024,
}


def tokens(text: str) -> int:
    return math.ceil(len(text) / 4)


class PromptCache:
    """A prefix is written at each mark, and read from a mark or up to 20 blocks before one."""

    def __init__(self) -> None:
        self._prefixes: set[int] = set()

    def bill(self, body: dict[str, Any]) -> tuple[dict[str, int], list[int]]:
        """The input's usage, and what to `keep` once the answer has begun."""
        prompt = [
            *body.get("tools", ()),
            *blocks(body.get("system", "")),
            *(
                block
                for message in body["messages"]
                for block in blocks(message.get("content") or "")
            ),
        ]
        schema = json.dumps(body.get("output_config", {}).get("format", ""))
        key, size = hash((body["model"], schema)), tokens(schema)
        prefixes = []
        for block in prompt:
            text = block.get("text") or json.dumps({**block, "cache_control": None})
            key, size = hash((key, text)), size + tokens(text)
            prefixes.append((key, size))

        marks = [index for index, block in enumerate(prompt) if block.get("cache_control")]
        marks += [len(prompt) - 1] if body.get("cache_control") else []
        marks = [
            mark for mark in marks if prefixes[mark][1] >= _SMALLEST_CACHED.get(body["model"], 512)
        ]
        near = (
            each for mark in marks for each in prefixes[max(0, mark - _LOOKBACK_BLOCKS) : mark + 1]
        )
        read = max((length for prefix, length in near if prefix in self._prefixes), default=0)
        written = max((prefixes[mark][1] - read for mark in marks), default=0)
        usage = {
            "input_tokens": size - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
        }
        return usage, [prefixes[mark][0] for mark in marks]

    def keep(self, prefixes: list[int]) -> None:
        self._prefixes.update(prefixes)
