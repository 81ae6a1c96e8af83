"""Secrets with no shape of their own, which are known by what they are called."""

import re
from functools import partial

from service_kit.masking.numbers import SPOKEN_DIGIT, Hide

# A "password reset link" is no password, and a judge told so would fault the agent for sending it.
_OTHER_THING = r"(?! (?:reset |change |recovery )?(?:link|url|page|form|email|fee)s?\b)"
# Nor are these secrets, though they often follow one's name: "I have sent the code to...".
_NO_PHONE_NUMBER = r"(?!\d{3,5}\)?[ -]\d{3}[ -]?\d{3,4}(?!\d))"
_NO_ADDRESS_OR_PRICE = (
    r"(?![<(]?(?:https?://|www\.|[\w.-]{1,63}\.[a-z]{2,3}/)"
    r"|(?:[\w.+-]{1,63}@[\w.-]{1,63}\.[a-z]{2,3}|[$€£]\d{1,3}(?:[,.]\d{2,3}){0,3})[.,!?)]?(?!\S))"
)
# What follows these words answers no question about a secret.
_OTHER_VALUE = (
    r"\b(?:(?:order|case|ticket|reference|booking|invoice|tracking|claim|account|phone) "
    r"(?:number|id)|reference|(?:zip|postal|post) ?code|username|fee|total|balance|amount|price)"
    r" (?:is|will be) "
)
_LINK = (
    r"(?:(?: \w+){0,6}? (?:is|was|to)\b|['’]s)?"
    r"(?:[\s:=\"'“‘`(]|[,\-–—](?= )|[*#](?=\*?\d)){1,5}"
)
_LEAD_IN = r"(?:^\s*|\b(?:it['’]?s|that['’]?s|is|be|sure|yes|yeah|ok|okay|u[hm]|h?mm)[,:.]? )"
_SIGN_OFF = r"(?=[,.!]?(?: (?:thanks|thank you|i think|i believe|please)[.!]?)?\s*$)"


class Secret:
    def __init__(self, kind: str, name: str, value: str) -> None:
        """`name` and `value` are patterns."""
        self.kind = kind
        self.mention = re.compile(rf"\b(?:{name})\b{_OTHER_THING}", re.I)
        self.field_name = re.compile(rf"(?:^|[_ -])(?:{name})$", re.I)
        secret = f"(?P<secret>{value})"
        named = rf"(?<![^\W\d_])(?:{name}){_OTHER_THING}"
        self._after_name = re.compile(f"{named}{_LINK}{secret}", re.I)
        is_named = rf" is (?:my|your|the) (?:new )?{named}\b"
        self._before_name = re.compile(rf"(?<!\S){secret}(?={is_named})", re.I)
        self._bare_answer = re.compile(f"{_OTHER_VALUE}|{_LEAD_IN}{secret}{_SIGN_OFF}", re.I)

    def mask_beside_name(self, text: str, hide: Hide) -> str:
        masked = partial(self._masked, hide)
        return self._before_name.sub(masked, self._after_name.sub(masked, text))

    def mask_bare_answer(self, text: str, hide: Hide) -> str:
        return self._bare_answer.sub(partial(self._masked, hide), text)

    def _masked(self, hide: Hide, match: re.Match[str]) -> str:
        if match["secret"] is None:
            return match[0]
        return match[0].removesuffix(match["secret"]) + hide(self.kind, match["secret"])


def _digits(least: int, most: int) -> str:
    more = f"{{{least - 1},{most - 1}}}"
    return rf"\d(?:[ -]?\d){more}(?!\d)|{SPOKEN_DIGIT}(?:,?[ -]{SPOKEN_DIGIT}){more}"


_SECRETS = (
    Secret("SECURITY_CODE", r"cvv2?|cvc|security[ _]?code", _NO_PHONE_NUMBER + _digits(3, 8)),
    Secret(
        "PIN",
        r"pin(?:[ _]?(?:code|number))?|passcode|(?:one[- _]time|verification)[ _]code|otp",
        _NO_PHONE_NUMBER + _digits(4, 8),
    ),
    Secret("SSN", r"ssn|social[ _]?security(?:[ _]?number)?", _digits(9, 9)),
    Secret(
        "PASSWORD",
        r"password",
        _NO_ADDRESS_OR_PRICE + r"(?=\S{0,40}?(?:\d|[@#$%^&*_]))[^\s\[]{3,63}[^\s.,\[]",
    ),
)
# Every name above holds one of these.
_CUES = re.compile("cv|code|pin|otp|ssn|social|password")


def candidates(text: str) -> tuple[Secret, ...]:
    """Those that a text might name. Most name none, which is far quicker to see than which."""
    return _SECRETS if _CUES.search(text.lower()) else ()
