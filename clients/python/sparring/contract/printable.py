"""Anyone's text, made unable to move a cursor, reorder a line or break an encoder."""

import re

# Controls but for tab and newline, direction overrides, and what UTF-8 or XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
