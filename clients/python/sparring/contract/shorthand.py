"""The short ways to write a message in JSON or YAML, and the long forms that they stand for."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

_ID_LENGTH = 48


def _from_text(field: str) -> Callable[[Any], Any]:
    return lambda value: {field: value} if isinstance(value, str) else value


def _criterion(value: Any) -> Any:
    return {"name": value, "checks": [value]} if isinstance(value, str) else value


def _allowed_tools(value: Any) -> Any:
    if isinstance(value, list):
        return {"allowed": value}
    return {} if getattr(value, "value", value) is True else value


def _rubric_file(value: Any) -> Any:
    return {"rubric": value} if isinstance(value, list) else value


EXPANSIONS: dict[str, Callable[[Any], Any]] = {
    "sparring.v1.RubricFile": _rubric_file,
    "sparring.v1.Criterion": _criterion,
    "sparring.v1.Check": _from_text("text"),
    "sparring.v1.ToolPattern": _from_text("name"),
    "sparring.v1.AllowedTools": _allowed_tools,
}

# Where an id is left out, it is made from the first of these fields that is set.
ID_SOURCES = {
    "sparring.v1.Criterion": ("name", "description"),
    "sparring.v1.HiddenFact": ("topic",),
}


def id_from(wording: str) -> str:
    """A readable id that stays the same when the item moves in its list."""
    slug = "-".join(re.findall(r"\w+", wording.casefold()))
    if 0 < len(slug) <= _ID_LENGTH:
        return slug
    return f"{slug[:_ID_LENGTH].rstrip('-')}-{hashlib.sha256(wording.encode()).hexdigest()[:6]}"
