"""Whether a phrase was said: whole words, in any letter case, with numbers compared by value."""

import re
import unicodedata

_UNITS = "$€£¥₹%"
_UNSPACED = (
    "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han put no space between words.
)
_WORD = re.compile(
    rf"(?P<number>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}+|\d++)(?:\.\d++)?+(?![^\W{_UNSPACED}]))"
    rf"|[{_UNITS}{_UNSPACED}]"
    rf"|[^\W_{_UNSPACED}]++(?:'(?!s\b)[^\W_{_UNSPACED}]++)*+"
)


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return [_number(word[0]) if word["number"] else word[0] for word in _WORD.finditer(folded)]


def contains(said: list[str], phrase: list[str]) -> bool:
    """A unit counts only if the phrase has it: `50` matches "$50", but `$50` not "50 days"."""
    kept = [word for word in said if word not in _UNITS or word in phrase]
    return f" {' '.join(phrase)} " in f" {' '.join(kept)} "


def _number(text: str) -> str:
    text = text.replace(",", "")
    return text.rstrip("0").rstrip(".") if "." in text else text
