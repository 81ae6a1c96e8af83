"""The short ways to write a message in JSON or YAML, and the long forms that they stand for."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from sparring.contract.errors import Invalid

_ID_LENGTH = 48
# What heads a rubric file for its readers. The judge never sees it.
_FOR_PEOPLE = ("name", "title", "description", "version")


def _from_text(field: str) -> Callable[[Any], Any]:
    return lambda value: {field: value} if isinstance(value, str) else value


def _criterion(value: Any) -> Any:
    return {"name": value, "checks": [value]} if isinstance(value, str) else value


def _allowed_tools(value: Any) -> Any:
    if isinstance(value, list):
        return {"allowed": value}
    return {} if getattr(value, "value", value) is True else value


def _rubric_file(value: Any) -> Any:
    fields = {"rubric": value} if isinstance(value, list) else value
    if not isinstance(fields, dict):
        return value
    return {
        name: _without_percent_signs(item) if name.lower() == "rubric" else item
        for name, item in fields.items()
        if name.lower() not in _FOR_PEOPLE
    }


def _without_percent_signs(rubric: Any) -> Any:
    """Weights are on any scale, so 30% is 30. Beside a plain 0.5, or no weight, it is in doubt."""
    if not isinstance(rubric, list) or not any(percentages := list(map(_percentage, rubric))):
        return rubric
    if not all(percentages):
        where = f"rubric[{percentages.index({})}].weight"
        raise Invalid.field(where, "must be a percentage, as other weights here are")
    return [each | weight for each, weight in zip(rubric, percentages, strict=True)]


def _percentage(criterion: Any) -> dict[str, str]:
    """Its weight's field without the sign, if it has one."""
    return {
        name: value.removesuffix("%")
        for name, value in (criterion.items() if isinstance(criterion, dict) else ())
        if name.lower() == "weight" and isinstance(value, str) and value.endswith("%")
    }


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
