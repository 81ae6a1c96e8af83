"""Plain text and Markdown: `Agent: Hello`, with or without times, bold, a title or a header."""

import re
from itertools import takewhile

from sparring.contract.errors import Invalid, quoted
from sparring.readers.draft import Draft, Speaker
from sparring.readers.labels import is_field, labelled, speakers_among

MAX_LINES = 100_000
_RULE = re.compile(r"\s*([-=*_~]{3,}|```\w*)\s*")
_PERSON = re.compile(r"[A-Z][\w'’.-]*( [A-Z(][\w'’.()-]*){0,3}(?<![.])")


def lines_of(text: str) -> list[str]:
    lines = re.split(r"\r\n|\r|\n", text, maxsplit=MAX_LINES)
    if len(lines) > MAX_LINES:
        raise Invalid(f"has more than {MAX_LINES:,} lines")
    return lines


def read(text: str) -> Draft:
    lines = ["" if _RULE.fullmatch(line) else line for line in lines_of(text)]
    start = _header_length(lines)
    title = [line for line in lines[:start] if line.strip()]
    labels = [labelled(line) for line in lines[start:]]
    speakers = speakers_among(filter(None, labels))

    turns: list[tuple[str, list[str]]] = []
    for line, label in zip(lines[start:], labels, strict=True):
        if label and (label.name, label.style) in speakers:
            turns.append((label.name, [label.text]))
        elif turns:
            turns[-1][1].append(line.strip())
        elif line.strip():
            title.append(line)
    if not turns:
        raise Invalid('is not a transcript: no line starts with a speaker, as in "Agent: Hello"')

    draft = Draft()
    if title:
        draft.notes.append(f"Left out what is above the first speaker, from {quoted(title[0])}.")
    for name, said in turns:
        draft.say(Speaker.called(name), "\n".join(said))
    return draft


def _header_length(lines: list[str]) -> int:
    """A header such as `Date: 3 May`, `Agent: Sam Okafor` describes the call; nobody said it."""

    def describes(line: str) -> bool:
        label = labelled(line)
        return not label or is_field(label.name) or bool(_PERSON.fullmatch(label.text))

    top = list(takewhile(describes, lines))
    end = max((index for index, line in enumerate(top) if not line.strip()), default=0)
    labels = [labelled(line) for line in top[:end]]
    # The header ends with the last paragraph that has a field in it.
    fields = [index for index, label in enumerate(labels) if label and is_field(label.name)]
    if not fields or len(top) == len(lines):
        return 0
    return next(index for index in range(fields[-1], end + 1) if not lines[index].strip())
