"""Card numbers and like secrets become typed placeholders before a model or a table sees them."""

import re
from collections.abc import Callable, Iterator, Sequence

from google.protobuf.struct_pb2 import Struct, Value
from stdnum import luhn
from stdnum.iso7064 import mod_97_10

from sparring.v1.transcript_pb2 import Entry

_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {word: str(digit) for digit, word in enumerate(_DIGIT_WORDS)} | {"oh": "0"}
_GROUP = re.compile(rf"\d+|\b(?:{'|'.join(_DIGITS)})\b", re.I)
# Digits as typed, or as speech recognition writes them. The quantifiers never backtrack.
_NUMBER = re.compile(
    rf"(?:{_GROUP.pattern})(?:(?:[,.]?\s{{1,2}}|\s?[-–.]\s?)(?:{_GROUP.pattern}))*+", re.I
)
_CARD_LENGTHS = range(13, 20)
_IBAN = re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")
_SSN = re.compile(r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])")
_API_KEY = re.compile(r"\b(?:sk[-_]|spr_|gh[pousr]_|xox[abp]-|AKIA)[\w-]{16,}")

# Secrets with no shape of their own, known by what they are called: kind, name, value.
_NAMED = (
    ("SECURITY_CODE", r"cvv2?|cvc|security[ _]?code", r"\d(?:[ -]?\d){2,3}(?!\d)"),
    (
        "PIN",
        r"pin(?:[ _]?(?:code|number))?|passcode|one[- _]time[ _]code|otp",
        r"\d(?:[ -]?\d){3,7}(?!\d)",
    ),
    ("SSN", r"ssn|social[ _]?security(?:[ _]?number)?", r"\d(?:[ -]?\d){8}(?!\d)"),
    ("PASSWORD", r"password", r"(?=\S{0,40}?(?:\d|[@#$%^&*_]))[^\s\[]{3,63}[^\s.,\[]"),
)
_LINK = r"(?:(?: \w+){0,4}? (?:is|was|to)\b|['’]s)?[ :=\"']{1,4}"
_IN_TEXT = [
    (kind, re.compile(rf"\b((?:{name}){_LINK}){value}", re.I)) for kind, name, value in _NAMED
]
_MENTIONS = [(kind, re.compile(rf"\b(?:{name})\b", re.I)) for kind, name, _ in _NAMED]
_BARE_ANSWER = {
    kind: re.compile(rf"(^|\b(?:it['’]?s|is|sure|yes|ok|okay)[,:.]? ){value}(?=[.!]?$)", re.I)
    for kind, _, value in _NAMED
}
_ENDS_LIKE_A_SECRET = re.compile(r"[\d@#$%^&*_]")
_FIELD_NAMES = [(kind, re.compile(rf"(?:^|[_ -])(?:{name})$", re.I)) for kind, name, _ in _NAMED]
_SIGNS = ("_", "sk-", "xox", "akia", "password")
_DIGIT = re.compile(r"\d")
_SPACED = bytes.maketrans(b",.-", b"   ")
_SPELLED = frozenset(word.encode() for word in _DIGITS)


def _might_hold_a_secret(text: str) -> bool:
    """Most lines hold none, and this clears them far sooner than the patterns would."""
    lowered = text.lower()
    if _DIGIT.search(text) or any(map(lowered.__contains__, _SIGNS)):
        return True
    words = lowered.encode("ascii", "replace").replace(b"?", b" ").translate(_SPACED).split()
    return sum(map(_SPELLED.__contains__, words)) > 2


def mask(text: str) -> str:
    if not _might_hold_a_secret(text):
        return text
    text = _API_KEY.sub("[API_KEY]", text)
    text = _IBAN.sub(_mask_iban, text)
    text = _SSN.sub("[SSN]", text)
    text = _NUMBER.sub(_mask_cards, text)
    for kind, pattern in _IN_TEXT:
        text = pattern.sub(rf"\1[{kind}]", text)
    return text


def mask_transcript(transcript: Sequence[Entry]) -> list[Entry]:
    """A masked copy: words, tool calls, and the bare answer to a question like "your PIN?"."""
    masked: list[Entry] = []
    for original in transcript:
        entry = Entry()
        entry.CopyFrom(original)
        entry.content = mask(entry.content)
        if (
            masked
            and masked[-1].role != entry.role
            and _ENDS_LIKE_A_SECRET.search(entry.content[-64:])
        ):
            for kind, mention in _MENTIONS:
                if mention.search(masked[-1].content):
                    entry.content = _BARE_ANSWER[kind].sub(rf"\1[{kind}]", entry.content)
        for call in entry.tool_calls:
            _mask_struct(call.arguments)
            _mask_value(call.result, mask)
        masked.append(entry)
    return masked


def _mask_struct(struct: Struct) -> None:
    for name, value in struct.fields.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
        kind = next((kind for kind, named in _FIELD_NAMES if named.search(words)), None)
        _mask_value(value, mask if kind is None else f"[{kind}]".format)


def _mask_value(value: Value, masked: Callable[[str], str]) -> None:
    match value.WhichOneof("kind"):
        case "string_value":
            value.string_value = masked(value.string_value)
        case "number_value":
            digits = f"{value.number_value:.0f}"
            if (hidden := masked(digits)) != digits:
                value.string_value = hidden
        case "struct_value":
            _mask_struct(value.struct_value)
        case "list_value":
            for item in value.list_value.values:
                _mask_value(item, masked)


def _mask_iban(match: re.Match[str]) -> str:
    # The pattern may have taken in a short word after the number, so try each ending.
    parts = match[0].split(" ")
    for end in range(len(parts), 0, -1):
        iban = "".join(parts[:end])
        if len(iban) >= 15 and mod_97_10.is_valid(iban[4:] + iban[:4]):
            return " ".join(["[IBAN]", *parts[end:]])
    return match[0]


def _mask_cards(number: re.Match[str]) -> str:
    """A run of digits may hold a card beside other numbers, such as its expiry date."""
    text = number[0]
    if len(text) < _CARD_LENGTHS.start:
        return text
    pieces, position = [], 0
    for start, end in _card_spans(list(_GROUP.finditer(text))):
        pieces += [text[position:start], "[CARD_NUMBER]"]
        position = end
    return "".join([*pieces, text[position:]])


def _card_spans(groups: list[re.Match[str]]) -> Iterator[tuple[int, int]]:
    digits = [_DIGITS.get(group[0].lower(), group[0]) for group in groups]
    first = 0
    while first < len(groups):
        last = _card_end(digits[first : first + _CARD_LENGTHS.stop])
        if last is not None:
            yield groups[first].start(), groups[first + last].end()
        first += 1 + (last or 0)


def _card_end(groups: list[str]) -> int | None:
    """The last group of the longest card number that these groups begin with."""
    number, end = "", None
    for index, group in enumerate(groups):
        number += group
        if number[0] not in "23456" or len(number) >= _CARD_LENGTHS.stop:
            break
        if len(number) in _CARD_LENGTHS and luhn.is_valid(number):
            end = index
    return end
