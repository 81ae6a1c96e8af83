"""Compares the reading of every sample in a folder with the folder's expected.json."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sparring.readers import Conversation, Unreadable, read
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Role


def faults(path: Path, expected: dict[str, Any]) -> Iterator[str]:
    first_lines = expected.get("first_line_by_speaker", {})
    unaided = next(read(path))
    if len(first_lines) == 1:
        if not _refuses(unaided, "only one speaker"):
            yield "has one speaker, but was not refused for it"
        return

    if expected["file_says_who_is_agent"]:
        yield from _compare(unaided, expected)
    elif not _refuses(unaided, "--agent"):
        yield "does not say who the agent is, but --agent was not asked for"
    if agent := expected["agent_speaker"]:
        yield from _compare(next(read(path, agent, insist=True)), expected)
    for speaker, line in first_lines.items():
        yield from _starts(next(read(path, speaker, insist=True)), ROLE_AGENT, line)


def _refuses(result: Conversation | Unreadable, reason: str) -> bool:
    return isinstance(result, Unreadable) and reason in result.error.message


def _compare(result: Conversation | Unreadable, expected: dict[str, Any]) -> Iterator[str]:
    yield from _starts(result, ROLE_AGENT, expected["first_agent_line"])
    yield from _starts(result, ROLE_CUSTOMER, expected["first_customer_line"])


def _starts(result: Conversation | Unreadable, role: Role.ValueType, line: str) -> Iterator[str]:
    """Neighbouring cues are joined, so the expected line need only start the entry."""
    if isinstance(result, Unreadable):
        yield result.error.message
        return
    said = next(each.content for each in result.transcript if each.role == role and each.content)
    if not said.startswith(line):
        yield f"{Role.Name(role)} opens with {said[:200]!r}, not {line!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    samples = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["files"]
    right = 0
    for name, expected in sorted(samples.items()):
        found = list(faults(folder / name, expected))
        right += not found
        print("FAIL" if found else "ok  ", name, *(f"\n       {fault}" for fault in found))
    print(f"{right} of {len(samples)} files read as expected")
    return int(right < len(samples))


if __name__ == "__main__":
    sys.exit(main())
