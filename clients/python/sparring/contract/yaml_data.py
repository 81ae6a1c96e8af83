"""YAML as plain data, in which text stays as it was written and no alias can fill the memory."""

import json
import re
from contextlib import suppress
from typing import Any

import yaml

from sparring.contract.from_json import Spelled
from sparring.contract.text_files import MAX_BYTES

MAX_DEPTH = 64
MAX_VALUES = 500_000
_TAG = "tag:yaml.org,2002:"
_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_NUMBER_SIGN = re.compile(r" #\w*\d")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NO_BREAK_SPACE = "a no-break space is no space to YAML; type it again"
_FALSE_FIELD = re.compile(r"[a-z_]+:\xa0")
# What a parser's own message leaves unsaid, by the sign of it on or just above the faulty line.
_HINTS = {
    "\t": "YAML is indented with spaces, not tabs",
    "```": "remove the ``` lines around it",
    "\xa0": _NO_BREAK_SPACE,
}


def from_yaml(text: str) -> Any:
    """A mistake is a `yaml.YAMLError`."""
    root = _compose(text)
    return root and _Reader(text).plain(root)


def explained(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    """A mistake's line, and what is wrong there."""
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    near = "".join(_BREAK.split(text)[max(line - 2, 0) : line])
    is_syntax = isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError)
    hints = [hint for sign, hint in _HINTS.items() if is_syntax and sign in near]
    return line, "; ".join([str(error.problem), *hints])


def line_of(field: str, text: str) -> int:
    """The line of a field, or of the nearest thing around it that the text has. JSON will do."""
    line = 0
    with suppress(yaml.YAMLError, LookupError):
        node = _compose(text)
        for step in re.findall(r"[^.\[\]]+", field):
            mark, node = _children(node)[_loosely(step)]
            line = mark.start_mark.line
    return line + 1


def number(text: str) -> Spelled:
    return Spelled(text, json.loads(text))


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = _BREAK.split(text)
        self._values = self._characters = 0

    def plain(self, node: Any) -> Any:
        self._count(node)
        if isinstance(node, yaml.ScalarNode):
            self._check_unquoted(node)
            return _scalar(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.plain(item) for item in node.value]
        merged: list[dict[str, Any]] = []
        own: dict[str, Any] = {}
        for key, value in node.value:
            self._count(key)
            if not isinstance(key, yaml.ScalarNode):
                raise _mistake(key, "a name must be text; put quotes around a value in braces")
            if key.tag == _TAG + "merge":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise _mistake(source, "only named fields can be merged")
                    merged.append(self.plain(source))
            elif key.value in own:
                raise _mistake(key, f"{key.value} is given twice")
            else:
                own[key.value] = self.plain(value)
        return {name: item for each in (*reversed(merged), own) for name, item in each.items()}

    def _count(self, node: Any) -> None:
        """Each use of an alias counts."""
        self._values += 1
        self._characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if self._values > MAX_VALUES:
            raise _mistake(node, f"expands to more than {MAX_VALUES:,} values")
        if self._characters > MAX_BYTES:
            raise _mistake(node, f"expands to more than {MAX_BYTES // 2**20} MB")

    def _check_unquoted(self, node: Any) -> None:
        """Valid YAML that says something else than its writer meant."""
        if node.style:
            return
        end = node.end_mark
        if end.line < len(self._lines) and _NUMBER_SIGN.match(self._lines[end.line], end.column):
            raise _mistake(node, "YAML takes the # for a comment; put quotes around the text")
        if _FALSE_FIELD.match(node.value):
            raise _mistake(node, _NO_BREAK_SPACE)


def _compose(text: str) -> Any:
    # The C composer has no limits, so they are checked on the flat events first.
    depth = values = 0
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        values += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH:
            raise _mistake(event, f"is nested more than {MAX_DEPTH} deep")
        if values > MAX_VALUES:
            raise _mistake(event, f"has more than {MAX_VALUES:,} values")
    return yaml.compose(text, Loader=yaml.CSafeLoader)


def _scalar(node: yaml.ScalarNode) -> object:
    """Only what JSON would take for a number is one: `0012` and `10:30` stay text."""
    text, kind = node.value, node.tag.removeprefix(_TAG)
    if kind == "null":
        return None
    if kind == "bool":
        return Spelled(text, text.lower() in ("true", "yes", "on"))
    return number(text) if kind in ("int", "float") and _JSON_NUMBER.fullmatch(text) else text


def _children(node: Any) -> dict[str, tuple[Any, Any]]:
    if isinstance(node, yaml.MappingNode):
        named = (pair for pair in node.value if isinstance(pair[0], yaml.ScalarNode))
        return {_loosely(key.value): (key, value) for key, value in named}
    items = node.value if isinstance(node, yaml.SequenceNode) else ()
    return {str(index): (item, item) for index, item in enumerate(items)}


def _loosely(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _mistake(where: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)
