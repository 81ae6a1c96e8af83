"""Keeping users' text as text inside a model's input."""

from collections.abc import Iterable


def inert(text: str, special_tokens: Iterable[str]) -> str:
    """Break up whatever spells a special token, which could end a turn or open another."""
    for special in special_tokens:
        text = text.replace(special, f"{special[0]} {special[1:]}")
    return text
