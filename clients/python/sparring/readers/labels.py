"""Tells a speaker's label, `Sam: Hello`, from any other colon, `Order number: 1042`."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sparring.readers.draft import Part, part_named

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?: ?[AaPp]\.?[Mm]\.?)?(?:Z|[+-]\d\d:\d\d| UTC)?"
_WHEN = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}},?[ T])?{_CLOCK}(?: ?(?:-|–|-->) ?{_CLOCK})?"
_ELAPSED = r"\( ?(?:\d{1,3}[hms] ?){1,3}\)"
_STAMP = (
    rf"(?:[\[(][^\])]{{0,30}}{_CLOCK}[^\])]{{0,30}}[\])]|\[[\d.]{{1,12}}s?\]|{_ELAPSED}|{_WHEN})"
)
_BOLD = r"(?:\*\*?|__)?"
_NAME = r"[\w+@][^:\uff1a*\[\]<>\"“!?;]{0,59}?"
_LEAD = rf"(?P<lead>[ \t]{{0,40}}(?:[^\w\s(]{{1,5}} |\d{{1,4}}[.)] |[\"“])?{_BOLD})"
_BEFORE = rf"(?P<stamp>{_STAMP}{_BOLD}[ \t]{{0,9}}(?:[-–|] )?)?(?P<bold>{_BOLD})"
_AFTER = rf"{_BOLD}(?:[ \t]{{0,9}}(?:[-–|] )?{_STAMP})?{_BOLD}"
_START = _LEAD + _BEFORE
_PROPER_NAME = r"[A-Z][\w'’.-]{0,30}(?:,? [A-Z\d][\w'’.-]{0,30}){0,3}"
# Each after the mark that it adds to a label's style.
_LABELS = [
    # Not the colon of a time or an address: "at 10:30", "https://".
    (
        "",
        rf"[\[<]?(?P<name>{_NAME})[\]>]?{_AFTER} ?(?:(?<!\d):|:(?!\d)|\uff1a)(?!//)"
        r"(?:(?:\*\*?|__)(?=\s|$))?",
    ),
    # A heading over the speaker's words, as meeting recorders write it: "Sam Okafor  0:03".
    ("^", rf"(?P<name>{_NAME}){_BOLD}(?:[ \t]{{2,9}}|\t| (?=[\[(])){_STAMP}$"),
    ("^", rf"\[(?P<name>{_NAME})\] {_WHEN}$"),
    ("^ ", rf"(?P<name>{_PROPER_NAME}) {_CLOCK}$"),
    ("[", rf"\[(?P<name>{_NAME})\]"),
    ("", r"(?P<name>(?i:agent|customer)) [-–—] "),
]
_PATTERNS = [(mark, re.compile(_START + label)) for mark, label in _LABELS]
_MARK = re.compile(r"[:\uff1a\[–—-]")
# As in Zoom's saved chat.
_SENDER = re.compile(r"From +(.+?)(?: +[Tt]o .+)?")
_SPEAKER = re.compile(
    r"(speaker|spk|participant|guest|channel|ch)[ _-]?(\d+|[a-z])"
    r"|(\w+ )?(supervisor|manager|operator|specialist|technician|interpreter)",
    re.I,
)
_VALUE = re.compile(r"[\d@/$€£][^.?!]*(\.\S+)?$")
_ALSO_FIELDS = ("contact", "user", "client", "system")
_FIELD_WORDS = """
    account address agenda amount answer attendees balance category channel code cost date details
    direction disposition duration e-mail email ended error example friday id important issue item
    language location method monday name note notes number option order outcome participants
    password phone plan problem ps quantity question queue reason recorded ref reference saturday
    started status step subject summary sunday thursday ticket time tip title topic total tracking
    transcript tuesday type update url username warning website wednesday
"""
_FIELDS = frozenset(_FIELD_WORDS.split())


class Labelled(NamedTuple):
    """A line that may begin with a speaker's name."""

    name: str
    text: str
    # What stands before the name: bullet, time, bold. Speakers share theirs.
    style: str
    is_indented: bool
    # Brackets without a colon also hold sounds: "[Music]".
    bracketed: bool


def labelled(line: str) -> Labelled | None:
    if not _MARK.search(line, 0, 200):
        return None
    line = line.rstrip()
    for mark, pattern in _PATTERNS:
        if match := pattern.match(line):
            bullet = re.sub(r"\d+", "0", match["lead"].lstrip())
            style = bullet + ("time" if match["stamp"] else "") + match["bold"] + mark
            name, text = match["name"].strip(" _"), line[match.end() :].strip()
            if match["stamp"] and (sender := _SENDER.fullmatch(name)):
                name = sender[1]
            return Labelled(name, text, style, line.startswith(("  ", "\t")), mark == "[")
    return None


def names_a_speaker(name: str) -> bool:
    """The name is that of a speaker in any file: `Agent`, `Speaker 2`."""
    return part_named(name) is not Part.UNKNOWN or bool(_SPEAKER.fullmatch(name))


def is_field(name: str) -> bool:
    """The name is that of a detail: `Order number`, `Step 2`."""
    words = re.findall(r"[^\W\d]+", name.lower())
    return not names_a_speaker(name) and not _FIELDS.isdisjoint(words[-1:])


def speakers_among(candidates: Iterable[Labelled]) -> set[Labelled]:
    """The labels that are speakers'. One in doubt counts, since the user is then asked about it."""
    found = [each for each in candidates if not is_field(each.name)]
    counts = Counter(each.name for each in found)
    found = [each for each in found if _is_likely(each, counts[each.name])]
    found = [each for each in found if not _is_detail(each, counts)]
    # Under labels at the margin, an indented "Customer: ..." is being quoted.
    found = [each for each in found if not each.is_indented] or found
    certain = [each for each in found if names_a_speaker(each.name)]
    styles = {each.style for each in certain} or _opening_style(found)
    if not any("^" in style for style in styles):
        # Someone with a heading like no other may still be a speaker. "Tomorrow 10:30" is not.
        styles |= {each.style for each in found if each.style.endswith("^")}
    names = {each.name for each in found if each.style in styles}
    return {each for each in found if each.name in names}


def _opening_style(found: list[Labelled]) -> set[str]:
    """The first style that two names share. Lists inside messages come later, in another."""
    first_names: dict[str, str] = {}
    for each in found:
        if first_names.setdefault(each.style, each.name) != each.name:
            return {each.style}
    return set(first_names)


def _is_likely(label: Labelled, count: int) -> bool:
    if names_a_speaker(label.name) or ("time" in label.style and not label.bracketed):
        return True
    if label.bracketed and not label.text:
        return False
    words = re.sub(r"\(.*", "", label.name).split()
    if count > 1:
        return len(words) <= 5
    is_name = len(words) == 1 or (0 < len(words) <= 4 and not words[-1][0].islower())
    return is_name and not _is_value(label.text)


def _is_detail(label: Labelled, counts: Counter[str]) -> bool:
    """A role's word may also name a detail: `Contact: 555-0100` where `Customer` speaks."""
    if label.name.lower() not in _ALSO_FIELDS or counts[label.name] > 1:
        return False
    others = (name for name in counts if name != label.name)
    return _is_value(label.text) and any(part_named(name) is Part.CUSTOMER for name in others)


def _is_value(text: str) -> bool:
    return len(text) < 80 and len(text.split()) <= 3 and bool(_VALUE.search(text))
