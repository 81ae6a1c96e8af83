"""Secrets that are known by their digits: card numbers, IBANs and social security numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, cycle

from stdnum.iso7064 import mod_97_10

Hide = Callable[[str, str], str]
"""Given a secret's kind and its text, what is to stand in its place."""

_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {word: str(digit) for digit, word in enumerate(_DIGIT_WORDS)} | {"oh": "0"}
SPOKEN_DIGIT = rf"\b(?a:{'|'.join(_DIGITS)})\b"
_GROUP = re.compile(rf"\d+|{SPOKEN_DIGIT}", re.I)
# Digits as typed, or as speech recognition writes them. The quantifiers never backtrack.
_GAP = r"(?:\s?[-\u2010-\u2015.]\s?|[,.]?\s{1,4}|(?<=\d{4})[/_](?=\d{4}(?!\d)))"
# Run together, dates, phone numbers and prices would often pass a card's check digit by chance.
_NO_PART_OF_A_CARD = (
    r"(?<!\d[-.])(?:(?:19|20)\d\d-\d\d-\d\d|\d\d?[-.]\d\d?[-.](?:19|20)\d\d"
    r"|\d{3}[-.]\d{3}[-.]\d{4}|\d{1,3}\.\d\d)(?![-.]?\d)"
)
_NUMBER = re.compile(
    rf"(?=\d){_NO_PART_OF_A_CARD}"
    rf"|(?:{_GROUP.pattern})(?:{_GAP}(?!{_NO_PART_OF_A_CARD})(?:{_GROUP.pattern}))*+",
    re.I,
)
_CARD_LENGTHS = range(13, 20)
_CARD_FIRST_DIGITS = range(2, 7)
_LUHN_WEIGHTS = ((0, 2, 4, 6, 8, 1, 3, 5, 7, 9), tuple(range(10)))
_IBAN = re.compile(
    r"\b(?:[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?"
    r"|[a-z]{2}\d{2}(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?)\b"
)
_SSN = re.compile(r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])")

_EIGHT_DIGITS = re.compile(r"(?:\D*+\d){8}")
_SPACED = bytes.maketrans(b",.-/!?:", b"       ")
_SPELLED = frozenset(word.encode() for word in _DIGITS)


def mask_numbers(text: str, hide: Hide) -> str:
    if not _has_many_digits(text):
        return text
    text = _IBAN.sub(partial(_mask_iban, hide), text)
    text = _SSN.sub(lambda number: hide("SSN", number[0]), text)
    return _NUMBER.sub(partial(_mask_cards, hide), text)


def _has_many_digits(text: str) -> bool:
    """Most lines do not, and this clears them far sooner than the patterns would."""
    words = text.lower().encode("ascii", "replace").translate(_SPACED).split()
    return bool(_EIGHT_DIGITS.match(text)) or sum(map(_SPELLED.__contains__, words)) > 2


def _mask_iban(hide: Hide, match: re.Match[str]) -> str:
    # The pattern may have taken in a short word after the number, so try each ending.
    parts = match[0].split(" ")
    for end in range(len(parts), 0, -1):
        if _is_iban("".join(parts[:end]).upper()):
            return " ".join([hide("IBAN", " ".join(parts[:end])), *parts[end:]])
    return match[0]


def _is_iban(text: str) -> bool:
    # Prose after a code such as "ua12" has an IBAN's shape, but few of its digits.
    is_shaped = len(text) >= 15 and _EIGHT_DIGITS.match(text)
    return bool(is_shaped and mod_97_10.is_valid(text[4:] + text[:4]))


def _mask_cards(hide: Hide, number: re.Match[str]) -> str:
    """A run of digits may hold a card beside other numbers, such as its expiry date."""
    text = number[0]
    if len(text) < _CARD_LENGTHS.start:
        return text
    groups = list(_GROUP.finditer(text))
    pieces, position = [], 0
    for first, last in _cards([_DIGITS.get(group[0].lower(), group[0]) for group in groups]):
        start, end = groups[first].start(), groups[last].end()
        pieces += [text[position:start], hide("CARD_NUMBER", text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _cards(groups: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The first and last group of each card number: the earliest, and then the longest."""
    digits = list(map(int, "".join(groups)))
    starts = list(accumulate(map(len, groups), initial=0))
    group_ending_at = {end: index for index, end in enumerate(starts[1:])}
    # A span passes Luhn's check if its weighted sum ends in 0. Running sums give that of any span
    # in one step. The weights alternate from a span's end, so there are sums for odd and even ends.
    sums = [
        list(accumulate(map(tuple.__getitem__, cycle(weights), digits), initial=0))
        for weights in (_LUHN_WEIGHTS, _LUHN_WEIGHTS[::-1])
    ]
    taken = 0
    for first, start in enumerate(starts[:-1]):
        if start < taken or digits[start] not in _CARD_FIRST_DIGITS:
            continue
        for end in (start + length for length in reversed(_CARD_LENGTHS)):
            if end in group_ending_at and (sums[end % 2][end] - sums[end % 2][start]) % 10 == 0:
                yield first, group_ending_at[end]
                taken = end
                break
