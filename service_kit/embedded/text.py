"""Preparing text for small models: in short passages, and with nothing in it that steers them."""

import re
import textwrap
from collections.abc import Iterable

_NO_ABBREVIATION = r"(?<!\b[A-HJ-Z]\.)(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!e\.g\.)"
# "5 p.m. Tuesday" is one sentence, and "5 p.m. Is that all?" is two.
_NO_TIME = r"(?:(?<!\b[ap]\.m\.)|(?=\s+(?:I|We|You|It|The|That|Is|Do|Can|Would|Anything)\b))"
_SENTENCE_END = re.compile(rf"(?<=[.!?]){_NO_ABBREVIATION}{_NO_TIME}\s+|\n")


def one_line(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def sentences(text: str) -> list[str]:
    return [one_line(part) for part in _SENTENCE_END.split(text) if re.search(r"\w", part)]


def runs(said: Iterable[str], length: int) -> list[str]:
    """Sentences, joined while they fit since one often explains the next. A longer one is cut."""
    found: list[str] = []
    for sentence in said:
        for piece in textwrap.wrap(sentence, length):
            if found and len(found[-1]) + len(piece) < length:
                found[-1] += f" {piece}"
            else:
                found.append(piece)
    return found


def inert(text: str, special_tokens: Iterable[str]) -> str:
    """Break up whatever spells a special token, which could end a turn or open another."""
    for special in special_tokens:
        text = text.replace(special, f"{special[0]} {special[1:]}")
    return text
