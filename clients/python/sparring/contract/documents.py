"""YAML and JSON files as messages, with every mistake reported at its line and field."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from sparring.contract.errors import Invalid
from sparring.contract.from_json import M, from_dict
from sparring.contract.text_files import read_text
from sparring.contract.validation import validate
from sparring.contract.yaml_data import MAX_DEPTH, MAX_VALUES, explained, from_yaml, line_of, number


def load(path: Path, kind: type[M]) -> M:
    """Read a file as a valid message."""
    return Document(path).parse(kind)


class Document:
    """A file's plain `data`, which a caller may adjust before `parse`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path)
        try:
            is_json = path.suffix.lower() == ".json"
            self.data: Any = _from_json(self._text) if is_json else from_yaml(self._text)
        except json.JSONDecodeError as error:
            raise Invalid(f"{path}:{error.lineno}: {error.msg}") from None
        except yaml.MarkedYAMLError as error:
            line, problem = explained(error, self._text)
            raise Invalid(f"{path}:{line}: {problem}") from None
        except (yaml.YAMLError, ValueError) as error:
            raise Invalid(f"{path}: {error}") from None
        except RecursionError:
            raise Invalid(f"{path}: is nested more than {MAX_DEPTH} deep") from None
        if self.data is None:
            raise Invalid(f"{path}: is empty")

    def parse(self, kind: type[M]) -> M:
        with self.locating():
            message = from_dict(self.data, kind)
            validate(message)
        return message

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the file and line before each field that an `Invalid` names."""
        try:
            yield
        except Invalid as error:
            if not error.violations:
                raise
            lines = [
                f"{self.path}:{line_of(bad.field, self._text)}: {bad}" for bad in error.violations
            ]
            raise Invalid("\n".join(lines), violations=error.violations) from None


def _from_json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen:
                raise ValueError(f"{key} is given twice")
            seen[key] = value
        return seen

    if text.count(",") > MAX_VALUES:
        raise ValueError(f"has more than {MAX_VALUES:,} values")
    return json.loads(text, parse_int=number, parse_float=number, object_pairs_hook=unique)
