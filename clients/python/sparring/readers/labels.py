"""Tells a speaker's label, `Sam: Hello`, from any other colon, `Order number: 1042`."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sparring.readers.draft import Part, part_named

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?: ?[AaPp]\.?[Mm]\.?)?(?:Z|[+-]\d\d:\d\d| UTC)?"
_WHEN = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK}(?: ?(?:-|–|-->) ?{_CLOCK})?"
_STAMP = rf"(?:[\[(][^\])]{{0,30}}{_CLOCK}[^\])]{{0,30}}[\])]|\[[\d.]{{1,12}}s?\]|{_WHEN})"
_BOLD = r"(?:\*\*?|__)?"
_NAME = r"[\w+@][^:\uff1a*\[\]<>\"“!?;]{0,59}?"
_LEAD = rf"(?P<lead>[ \t]{{0,40}}(?:(?:[-*•>#]{{1,3}}|\d{{1,4}}[.)]) )?{_BOLD})"
_BEFORE = rf"(?P<stamp>{_STAMP}{_BOLD}[ \t]{{0,9}}(?:[-–|] )?)?(?P<bold>{_BOLD})"
_AFTER = rf"{_BOLD}(?:[ \t]{{0,9}}(?:[-–|] )?{_STAMP})?{_BOLD}"
_LABELS = [
    # Not the colon of a time or an address: "at 10:30", "https://".
    re.compile(
        rf"{_LEAD}{_BEFORE}[\[<]?(?P<name>{_NAME})[\]>]?{_AFTER} ?(?:(?<!\d):|:(?!\d)|\uff1a)(?!//)"
        r"(?:(?:\*\*?|__)(?=\s|$))?"
    ),
    re.compile(rf"{_LEAD}{_BEFORE}\[(?P<name>{_NAME})\]"),
    # A heading over the speaker's words, as meeting recorders write it: "Sam Okafor  0:03".
    re.compile(rf"{_LEAD}{_BEFORE}(?P<name>{_NAME}){_BOLD}(?:[ \t]{{2,9}}|\t| (?=[\[(])){_STAMP}$"),
]
_NUMBERED = re.compile(r"(speaker|spk|participant|guest|channel|ch)[ _-]?(\d+|[a-z])", re.I)
_FIELD_WORDS = """
    account address amount answer balance category channel code cost date details duration e-mail
    email error example id important issue item language link location method name note notes
    number option order password phone plan price problem ps quantity question reason ref reference
    status step subject ticket time tip title topic total tracking transcript type update url
    username warning website monday tuesday wednesday thursday friday saturday sunday
"""
_FIELDS = frozenset(_FIELD_WORDS.split())


class Labelled(NamedTuple):
    """A line that may begin with a speaker's name."""

    name: str
    text: str
    # What stands before the name: indent, bullet, time, bold. Speakers share theirs.
    style: str
    # Brackets without a colon also hold sounds: "[Music]".
    bracketed: bool


def labelled(line: str) -> Labelled | None:
    line = line.rstrip()
    for pattern in _LABELS:
        if match := pattern.match(line):
            lead = re.sub(r"\d+", "0", match["lead"])
            style = lead + ("time" if match["stamp"] else "") + match["bold"]
            name, text = match["name"].strip(" _"), line[match.end() :].strip()
            return Labelled(name, text, style, pattern is _LABELS[1])
    return None


def names_a_speaker(name: str) -> bool:
    """The name is that of a speaker in any file: `Agent`, `Speaker 2`."""
    return part_named(name) is not Part.UNKNOWN or bool(_NUMBERED.fullmatch(name))


def is_field(name: str) -> bool:
    return not names_a_speaker(name) and not _FIELDS.isdisjoint(name.lower().split())


def speakers_among(candidates: Iterable[Labelled]) -> set[tuple[str, str]]:
    """The name and style of each label that is a speaker's.

    A label in doubt counts as a speaker, since the user is then asked about it.
    """
    found = [each for each in candidates if not is_field(each.name)]
    counts = Counter(each.name for each in found)
    certain = [each for each in found if names_a_speaker(each.name) and not each.bracketed]
    likely = [each for each in found if _is_likely(each, counts[each.name])]
    styles = {each.style for each in certain or likely}
    # An indented "Customer: ..." under unindented labels is being quoted.
    styles = {style for style in styles if not style[:1].isspace()} or styles
    bracketed = not any(not each.bracketed for each in likely)
    return {
        (each.name, each.style)
        for each in found
        if each.style in styles
        and (bracketed or not each.bracketed)
        and ("time" in each.style or _is_likely(each, counts[each.name]))
    }


def _is_likely(label: Labelled, count: int) -> bool:
    if names_a_speaker(label.name):
        return True
    words = re.sub(r"\(.*", "", label.name).split()
    if label.bracketed:
        return bool(label.text) and count > 1
    if count > 1:
        return len(words) <= 5
    is_value = len(label.text.split()) <= 3 and re.search(r"[\d@/]", label.text)
    is_name = len(words) == 1 or (len(words) <= 4 and not words[-1][0].islower())
    return is_name and not is_value
