"""Cutting text to the sizes that small models read well."""

import re
import textwrap

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)\s+|\n+")
_PASSAGE_LENGTH = 400


def one_line(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def sentences(text: str) -> list[str]:
    return [one_line(piece) for piece in _SENTENCE_END.split(text) if piece.strip()]


def passages(text: str) -> list[str]:
    """Runs of whole sentences. Only a sentence that is longer than a passage is cut."""
    found: list[str] = []
    for sentence in sentences(text):
        if found and len(found[-1]) + len(sentence) < _PASSAGE_LENGTH:
            found[-1] += f" {sentence}"
        else:
            found += textwrap.wrap(sentence, _PASSAGE_LENGTH)
    return found


def gist(text: str) -> str:
    """The first passage."""
    return next(iter(passages(text)), "")
