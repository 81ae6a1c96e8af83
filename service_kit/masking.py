"""Card numbers and like secrets become typed placeholders before a model or a table sees them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from google.protobuf.struct_pb2 import Struct, Value
from stdnum import luhn
from stdnum.iso7064 import mod_97_10

from sparring.v1.transcript_pb2 import Entry

Hide = Callable[[str, str], str]
"""Given a secret's kind and its text, what is to stand in its place."""

_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {word: str(digit) for digit, word in enumerate(_DIGIT_WORDS)} | {"oh": "0"}
_SPOKEN = rf"\b(?:{'|'.join(_DIGITS)})\b"
_GROUP = re.compile(rf"\d+|{_SPOKEN}", re.I)
# Digits as typed, or as speech recognition writes them. The quantifiers never backtrack.
_GAP = r"(?:\s?[-\u2010-\u2015.]\s?|[,.]?\s{1,4})"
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
_IBAN = re.compile(
    r"\b(?:[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?"
    r"|[a-z]{2}\d{2}(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?)\b"
)
_SSN = re.compile(r"(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])")
_API_KEY = re.compile(r"\b(?:sk[-_]|spr_|gh[pousr]_|xox[abp]-|AKIA)[\w-]{16,}")


def _digits(least: int, most: int) -> str:
    more = f"{{{least - 1},{most - 1}}}"
    return rf"\d(?:[ -]?\d){more}(?!\d)|{_SPOKEN}(?:,?[ -]{_SPOKEN}){more}"


# Secrets with no shape of their own, known by what they are called: kind, name, value.
_NAMED = (
    ("SECURITY_CODE", r"cvv2?|cvc|security[ _]?code", _digits(3, 8)),
    (
        "PIN",
        r"pin(?:[ _]?(?:code|number))?|passcode|(?:one[- _]time|verification)[ _]code|otp",
        _digits(4, 8),
    ),
    ("SSN", r"ssn|social[ _]?security(?:[ _]?number)?", _digits(9, 9)),
    ("PASSWORD", r"password", r"(?=\S{0,40}?(?:\d|[@#$%^&*_]))[^\s\[]{3,63}[^\s.,\[]"),
)
# A "password reset link" is no password, and a judge told so would fault the agent for sending it.
_OTHER_THING = r"(?! (?:reset |change |recovery )?(?:link|url|page|form|email|fee)s?\b)"
_LINK = (
    r"(?:(?: \w+){0,6}? (?:is|was|to)\b|['’]s)?"
    r"(?:[\s:=\"'“‘`(]|[,\-–—](?= )|[*#](?=\*?\d)){1,5}"
)
_IN_TEXT = [
    (kind, re.compile(rf"(?<![^\W_])(?:{name}){_OTHER_THING}{_LINK}(?P<secret>{value})", re.I))
    for kind, name, value in _NAMED
]
_MENTIONS = [(kind, re.compile(rf"\b(?:{name})\b{_OTHER_THING}", re.I)) for kind, name, _ in _NAMED]
_LEAD_IN = r"(?:^\s*|\b(?:it['’]?s|that['’]?s|is|be|sure|yes|yeah|ok|okay|u[hm]|h?mm)[,:.]? )"
_SIGN_OFF = r"(?=[,.!]?(?: (?:thanks|thank you|i think|i believe|please)[.!]?)?\s*$)"
_BARE_ANSWER = {
    kind: re.compile(rf"{_LEAD_IN}(?P<secret>{value}){_SIGN_OFF}", re.I)
    for kind, _, value in _NAMED
}
_SYMBOL = re.compile(r"[@#$%^&*]")
_FIELD_NAMES = [(kind, re.compile(rf"(?:^|[_ -])(?:{name})$", re.I)) for kind, name, _ in _NAMED]
_SIGNS = ("_", "sk-", "xox", "akia", "password")
_DIGIT = re.compile(r"\d")
_SPACED = bytes.maketrans(b",.-/!?:", b"       ")
_SPELLED = frozenset(word.encode() for word in _DIGITS)


def placeholder(kind: str, _secret: str) -> str:
    return f"[{kind}]"


def mask(text: str, hide: Hide = placeholder) -> str:
    if not _might_hold_a_secret(text):
        return text
    text = _API_KEY.sub(lambda key: hide("API_KEY", key[0]), text)
    text = _IBAN.sub(partial(_mask_iban, hide), text)
    text = _SSN.sub(lambda number: hide("SSN", number[0]), text)
    text = _NUMBER.sub(partial(_mask_cards, hide), text)
    for kind, pattern in _IN_TEXT:
        text = pattern.sub(partial(_mask_named, hide, kind), text)
    return text


def mask_transcript(transcript: Sequence[Entry], hide: Hide = placeholder) -> list[Entry]:
    """A masked copy: words, tool calls, and the bare answer to a question like "your PIN?"."""
    masked: list[Entry] = []
    # Where the last turn and this one began. A turn is one speaker's entries in a row.
    last_turn = this_turn = 0
    asked_for: list[str] | None = None
    for position, original in enumerate(transcript):
        if position and original.role != masked[-1].role:
            last_turn, this_turn, asked_for = this_turn, position, None
        entry = Entry()
        entry.CopyFrom(original)
        text = original.content
        if _might_hold_a_secret(text) or _SYMBOL.search(text[-100:]):
            text = mask(text, hide)
            if asked_for is None:
                asked_for = _named_in(transcript[last_turn:this_turn])
            for kind in asked_for:
                text = _BARE_ANSWER[kind].sub(partial(_mask_named, hide, kind), text)
            entry.content = text
        for call in entry.tool_calls:
            _mask_struct(call.arguments, hide)
            _mask_value(call.result, hide)
        masked.append(entry)
    return masked


def _might_hold_a_secret(text: str) -> bool:
    """Most lines hold none, and this clears them far sooner than the patterns would."""
    lowered = text.lower()
    if _DIGIT.search(text) or any(map(lowered.__contains__, _SIGNS)):
        return True
    words = lowered.encode("ascii", "replace").translate(_SPACED).split()
    return sum(map(_SPELLED.__contains__, words)) > 2


def _named_in(turn: Sequence[Entry]) -> list[str]:
    said = "\n".join(entry.content for entry in turn)
    return [kind for kind, mention in _MENTIONS if mention.search(said)]


def _mask_named(hide: Hide, kind: str, match: re.Match[str]) -> str:
    return match[0].removesuffix(match["secret"]) + hide(kind, match["secret"])


def _mask_struct(struct: Struct, hide: Hide, within: str = "") -> None:
    for name, value in struct.fields.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
        inherited = within if name in ("value", "old", "new", "current") else ""
        kind = next((kind for kind, named in _FIELD_NAMES if named.search(words)), inherited)
        _mask_value(value, hide, kind)


def _mask_value(value: Value, hide: Hide, kind: str = "") -> None:
    """`kind` is the secret that the value's field is named for, if any."""
    masked = partial(hide, kind) if kind else partial(mask, hide=hide)
    match value.WhichOneof("kind"):
        case "string_value" if value.string_value:
            value.string_value = masked(value.string_value)
        case "number_value":
            digits = f"{value.number_value:.0f}"
            if (hidden := masked(digits)) != digits:
                value.string_value = hidden
        case "struct_value":
            _mask_struct(value.struct_value, hide, kind)
        case "list_value":
            for item in value.list_value.values:
                _mask_value(item, hide, kind)


def _mask_iban(hide: Hide, match: re.Match[str]) -> str:
    # The pattern may have taken in a short word after the number, so try each ending.
    parts = match[0].split(" ")
    for end in range(len(parts), 0, -1):
        if _is_iban("".join(parts[:end]).upper()):
            return " ".join([hide("IBAN", " ".join(parts[:end])), *parts[end:]])
    return match[0]


def _is_iban(text: str) -> bool:
    # Prose after a code such as "ua12" has an IBAN's shape, but few of its digits.
    is_shaped = len(text) >= 15 and len(_DIGIT.findall(text)) >= 8
    return is_shaped and mod_97_10.is_valid(text[4:] + text[:4])


def _mask_cards(hide: Hide, number: re.Match[str]) -> str:
    """A run of digits may hold a card beside other numbers, such as its expiry date."""
    text = number[0]
    if len(text) < _CARD_LENGTHS.start:
        return text
    pieces, position = [], 0
    for start, end in _card_spans(list(_GROUP.finditer(text))):
        pieces += [text[position:start], hide("CARD_NUMBER", text[start:end])]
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
