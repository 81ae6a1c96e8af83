"""Whether a phrase was said: whole words, in any letter case, with numbers compared by value."""

import re
import unicodedata

_UNITS = "$€£¥₹%"
_UNSPACED = (
    "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han put no space between words.
)
# Python takes the vowel signs of Hindi, Tamil and their kin for punctuation.
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE00)) if unicodedata.category(c)[0] == "M")
_LETTER = rf"[^\W_{_UNSPACED}]"
_LETTERS = rf"{_LETTER}++(?:[{_MARKS}]++{_LETTER}*+)*+"
_WORD = re.compile(
    # With a comma or a point it is a number whatever follows: "49.99USD" does not say 49.
    rf"(?P<number>\d{{1,3}}(?:,\d{{3}}){{1,6}}+(?!\d)(?:\.\d++)?+|\d++(?:\.\d++|(?!{_LETTER})))"
    rf"|[{_UNITS}{_UNSPACED}]"
    rf"|{_LETTERS}(?:'(?!s\b){_LETTERS})*+"
)
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff]")


def words(text: str) -> str:
    """Each word with a space of its own on either side, so that a phrase is a plain substring."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    found = _WORD.finditer(text.casefold())
    return "".join(f" {_number(word[0]) if word['number'] else word[0]} " for word in found)


def contains(said: str, phrase: str) -> bool:
    """A unit counts only if the phrase has it: `50` matches "$50", but `$50` not "50 days"."""
    for unit in _UNITS:
        if unit in said and unit not in phrase:
            said = said.replace(f" {unit} ", "")
    return bool(phrase) and phrase in said


def _number(text: str) -> str:
    text = text.replace(",", "")
    return text.rstrip("0").rstrip(".") if "." in text else text
