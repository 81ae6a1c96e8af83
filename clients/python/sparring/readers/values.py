"""Single values out of other people's data, where names and types vary."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import jiter

from sparring.contract.errors import Invalid, quoted
from sparring.contract.from_json import Spelled

# As seconds this is the year 5138, and as milliseconds 1973.
_LATEST_EPOCH_SECONDS = 1e11
# Each takes at least 56 bytes of memory, for as few as three in the file.
_MAX_CONTAINERS = 2_000_000


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Readers index into data as its vendor documents it. Data of another shape ends up here."""
    try:
        yield
    except KeyError as error:
        raise Invalid(f"looks like {shape}, but lacks the field {quoted(*error.args)}") from None
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise Invalid(f"looks like {shape}, but a field holds the wrong kind of value") from None


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """A name without case, spaces or punctuation: `Call ID` and `call_id` are the same."""
    return re.sub(r"[\W_]", "", normalize("NFKC", name)).casefold() or name


def fields(data: object) -> dict[str, Any]:
    """An object's fields by their folded names. Null, or a data frame's NaN, counts as absent."""
    if not isinstance(data, dict):
        raise Invalid(f"expected an object of named fields, not {quoted(data)}")
    return {folded(name): value for name, value in data.items() if not _is_null(value)}


def _is_null(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def objects(data: object) -> list[dict[str, Any]]:
    """The `fields` of each item in a list."""
    if not isinstance(data, list):
        raise Invalid(f"expected a list, not {quoted(data)}")
    return [fields(item) for item in data]


def first(data: dict[str, Any], *names: str) -> Any:
    """The value of the first of these fields that is present."""
    return next((data[name] for name in names if name in data), None)


def first_item(data: object) -> dict[str, Any]:
    """The `fields` of a list's first item, or nothing: enough to tell formats apart."""
    return fields(data[0]) if isinstance(data, list) and data and isinstance(data[0], dict) else {}


def as_text(value: object) -> str:
    if isinstance(value, dict | list):
        raise Invalid(f"expected text, not {quoted(value)}")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def as_plain(value: object) -> object:
    """A YAML boolean or number as JSON would give it."""
    return value.value if isinstance(value, Spelled) else value


def as_flag(value: object) -> bool:
    return str(value).strip().lower() in ("true", "yes", "y", "1")


def as_seconds(value: object, per_second: float = 1) -> float | None:
    """An offset written as a number, `1.5s` or `01:02.5`. Timing is optional, so never an error."""
    if isinstance(value, dict):
        return (as_seconds(value.get("seconds")) or 0) + (as_seconds(value.get("nanos"), 1e9) or 0)
    seconds = 0.0
    try:
        for part in str(value).removesuffix("s").replace(",", ".").split(":"):
            seconds = seconds * 60 + float(part)
    except ValueError:
        return None
    return round(seconds / per_second, 6) if 0 <= seconds < math.inf else None


def as_moment(value: object) -> datetime | None:
    """An ISO 8601 time (UTC unless it says otherwise), or a Unix time in s, ms or µs."""
    text = str(value).strip()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{9,19}(\.\d+)?", text):
            epoch = float(text)
            while epoch > _LATEST_EPOCH_SECONDS:
                epoch /= 1000
            return datetime.fromtimestamp(epoch, UTC)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def parse_json(text: str) -> Any:
    if text.count("{") + text.count("[") > _MAX_CONTAINERS:
        raise Invalid(f"has more than {_MAX_CONTAINERS:,} objects and lists")
    try:
        return jiter.from_json(text.encode(), catch_duplicate_keys=True, cache_mode="keys")
    except ValueError as error:
        reason = str(error).replace("recursion limit exceeded", "nested more than 200 deep")
        raise Invalid(f"is not valid JSON: {reason[:200]}") from None
