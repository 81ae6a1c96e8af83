"""YAML and JSON files as messages, with every mistake reported at its line and field."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from sparring.contract.errors import Invalid
from sparring.contract.from_json import M, Spelled, from_dict
from sparring.contract.validation import validate

MAX_BYTES = 16 * 2**20
_MAX_DEPTH = 64
_MAX_VALUES = 1_000_000
_YAML_TAG = "tag:yaml.org,2002:"
_YAML_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_NUMBER_SIGN = re.compile(r" #\w*\d")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def load(path: Path, kind: type[M]) -> M:
    """Read a file as a valid message."""
    return Document(path).parse(kind)


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text, or `Invalid` with the reason."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise Invalid(f"{path}: is larger than {limit // 2**20} MB")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path}: is not UTF-8 text; save it as UTF-8") from None


class Document:
    """A file's plain `data`, which a caller may adjust before `parse`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path)
        try:
            is_json = path.suffix.lower() == ".json"
            self.data: Any = _from_json(self._text) if is_json else _from_yaml(self._text)
        except json.JSONDecodeError as error:
            raise Invalid(f"{path}:{error.lineno}: {error.msg}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            has_tab = "\t" in "".join(_YAML_BREAK.split(self._text)[line - 1 : line])
            hint = "; YAML is indented with spaces, not tabs" if has_tab else ""
            raise Invalid(f"{path}:{line}: {error.problem}{hint}") from None
        except (yaml.YAMLError, ValueError) as error:
            raise Invalid(f"{path}: {error}") from None
        except RecursionError:
            raise Invalid(f"{path}: is nested more than {_MAX_DEPTH} deep") from None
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
            lines = [f"{self.path}:{self._line(bad.field)}: {bad}" for bad in error.violations]
            raise Invalid("\n".join(lines), violations=error.violations) from None

    def _line(self, field: str) -> int:
        """The line of a field, or of the nearest thing around it that the file has."""
        line = 0
        with suppress(yaml.YAMLError, LookupError):
            node = _compose(self._text)
            for step in re.findall(r"[^.\[\]]+", field):
                mark, node = _children(node)[_loosely(step)]
                line = mark.start_mark.line
        return line + 1


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _children(node: Any) -> dict[str, tuple[Any, Any]]:
    if isinstance(node, yaml.MappingNode):
        return {_loosely(str(key.value)): (key, value) for key, value in node.value}
    items = node.value if isinstance(node, yaml.SequenceNode) else ()
    return {str(index): (item, item) for index, item in enumerate(items)}


def _from_json(text: str) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        seen: dict[str, Any] = {}
        for key, value in pairs:
            if key in seen:
                raise ValueError(f"{key} is given twice")
            seen[key] = value
        return seen

    return json.loads(text, parse_int=_number, parse_float=_number, object_pairs_hook=unique)


def _number(text: str) -> Spelled:
    return Spelled(text, json.loads(text))


def _compose(text: str) -> Any:
    # The C composer recurses without a guard, so depth is checked on the flat events first.
    depth = 0
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise _mistake(event, f"is nested more than {_MAX_DEPTH} deep")
    return yaml.compose(text, Loader=yaml.CSafeLoader)


def _from_yaml(text: str) -> Any:
    remaining = _MAX_VALUES
    lines = _YAML_BREAK.split(text)

    def plain(node: Any) -> Any:
        nonlocal remaining
        if (remaining := remaining - 1) < 0:
            raise _mistake(node, f"expands to more than {_MAX_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            end = node.end_mark
            if (
                not node.style
                and end.line < len(lines)
                and _NUMBER_SIGN.match(lines[end.line], end.column)
            ):
                raise _mistake(node, "YAML takes the # for a comment; put quotes around the text")
            return _scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [plain(item) for item in node.value]
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _mistake(key, "a name must be text; put quotes around a value in braces")
            if key.tag == _YAML_TAG + "merge":
                sources = value.value if isinstance(value, yaml.SequenceNode) else [value]
                for source in sources:
                    if not isinstance(source, yaml.MappingNode):
                        raise _mistake(source, "only named fields can be merged")
                    merged = plain(source) | merged
            elif key.value in own:
                raise _mistake(key, f"{key.value} is given twice")
            else:
                own[key.value] = plain(value)
        return merged | own

    root = _compose(text)
    return root and plain(root)


def _scalar(node: yaml.ScalarNode) -> object:
    """Only what JSON would take for a number is one: `0012` and `10:30` stay text."""
    text, kind = node.value, node.tag.removeprefix(_YAML_TAG)
    if kind == "null":
        return None
    if kind == "bool":
        return Spelled(text, text.lower() in ("true", "yes", "on"))
    return _number(text) if kind in ("int", "float") and _JSON_NUMBER.fullmatch(text) else text


def _mistake(where: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)
