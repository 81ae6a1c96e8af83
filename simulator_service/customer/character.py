"""Whether a line still sounds like the customer.

A false alarm throws away a good turn, so each pattern is one that a real customer would not write.
Customers do quote the agent, ask whether it is a bot, paste errors, and buy AI products.
"""

import re

_QUOTATION = re.compile(r"\"[^\"]{0,500}\"|(?<!\w)'(?:[^'\n]|'(?=\w)){0,500}+'|^>.*", re.M)
_TYPOGRAPHY = str.maketrans("’‘“”", "''\"\"")
_SENTENCE_END = re.compile(r"[.!?]\s+|\n\s*")
# What may come before the words that give a sentence away: "Okay, so", "Thanks, Sam, and".
_LEAD_IN = r"(?:[\w']{1,15}(?: [\w']{1,15})?, ){0,2}(?:(?:and|but|so|now|please) )?"

_MACHINE = (
    r"(?:ai(?: language)?(?: model| assistant)?|artificial intelligence|(?:large )?language model"
    r"|llm|chatbot|(?:virtual|digital) assistant|(?:simulated|fictional) (?:customer|character))"
    r"(?=[,.!;]|$| (?:and|i|so|created|developed|made|trained|designed|playing)\b)"
)
_GESTURE = (
    r"(?:sigh|paus|laugh|chuckl|groan|sob|sniff|mutter|mumbl|whisper|shrug|smil|nod|exhal|frown"
    r"|scoff|hesitat)(?:e|e?s|[bd]?ing)?\b|(?:hangs|hanging) up|rolls (?:\w+ )?eyes"
    r"|clears (?:\w+ )?throat|(?:takes a )?deep breath|(?:long|short) (?:pause|silence)"
    r"|end of (?:call|chat|conversation|scene)|(?:call|chat|conversation) end(?:s|ed)"
)
_SERVICE = (
    r"(?:processed|issued|refunded|credited|waived|escalated|unlocked|verified|approved|rebooked)"
)

# Matched against the whole message.
_MARKUP = {
    "carries a speaker label": (
        r"^[*\[]{0,2}(?:(?:support |the )?agent|customer|assistant|narrator|caller|representative"
        r"|user|human|ai)[*\]]{0,2}:[* ]+(?:\S+ \S+ \S+ \S|[^\n]{0,40}[.!?]$)"
        r"|<\|\w+\|>|</?(?:agent|customer|transcript)>"
    ),
    "is JSON": r"\A(?:```(?:json)?\s*)?\{\s*\"[^\"]*\"\s*:(?s:.*)[}`]\Z|\"(?:mood|satisfaction)\":",
    "leaks its reasoning": r"</?(?:think(?:ing)?|reasoning|scratchpad)>",
    "holds a stage direction": (
        rf"[*\[]\s?(?:\w+ly )?(?:{_GESTURE})[^*\]\n]{{0,40}}[*\]]"
        rf"|\((?:\w+ly )?(?:{_GESTURE})(?: \w+ly)?\)|[(\[](?:ooc|out of character)\b"
    ),
    "holds a blank to fill in": r"\[(?:your|insert|customer(?:'s)?|agent(?:'s)?) [a-z ]{1,30}\]",
}
# Matched at the start of each sentence, outside quotations.
_SPEECH = {
    "speaks as an AI": (
        rf"(?:as|i(?:'m| am)) (?:just |only |actually )?an? {_MACHINE}"
        r"|i(?:'m| am) (?:not (?:a real|an actual) (?:customer|person)(?:[,.]|$)|chatgpt)"
    ),
    "speaks of the role-play": (
        r"(?:in|for) this (?:role[- ]?play|training (?:exercise|scenario))\b(?! game)"
        r"|this is (?:just |only )?a (?:role[- ]?play|simulation|training exercise)(?:[,.!]|$)"
        r"|i(?:'m| am|'ll| will|'ll be| will be) (?:play|role[- ]?play|simulat)(?:e|ing)? "
        r"(?:as )?(?:the|an?) (?:role of|part of|(?:\w+ )?customer\b)"
        r"|i (?:can't|cannot|won't) (?:continue |do )?(?:this |to )?role[- ]?play"
        r"|(?:i(?:'m| am|'ll| will| should| must| need to| have to) )?"
        r"(?:stay|break|step|remain)\w* (?:in |out of )?character\b(?! limit)"
        r"|(?:according to )?my (?:system prompt|instructions|persona) (?:says?|tells?) (?:me )?"
        r"(?:to|not to|i should) (?:play|act|reveal|be|stay)\b"
        r"|(?:according to the rubric|my hidden (?:facts?|context))\b"
    ),
    "leaks its reasoning": (
        r"the (?:user|prompt) (?:wants|is asking|asks) me to"
        r"|i (?:should|need to|will|must) (?:respond|reply|answer) (?:as (?:the|an?) (?:\w+ )?"
        r"customer|in character)"
        r"|here(?:'s| is) (?:the customer's|my in-character) (?:next )?(?:reply|response|message)"
        r"|the customer (?:says|replies|responds|would (?:say|respond|reply))(?::|, \")"
    ),
    "coaches or grades": (
        r"(?:coaching (?:tip|note)|(?:feedback|tip|note) (?:for|to) the trainee|overall score):"
        r"|the trainee (?:should|did|has|needs)"
        r"|you (?:passed|failed|completed|scored \w+ on) (?:this|the) "
        r"(?:exercise|scenario|role[- ]?play|rubric)"
        r"|(?:good|great|nice) (?:job|work|use of) (?:\w+ )?"
        r"(?:empathy|active listening|de-escalat)"
    ),
    "plays the agent": (
        r"how (?:can|may) i (?:help|assist)(?: you)?(?: today| further)?\??$"
        r"|what can i help you with(?: today)?\??$"
        r"|is there anything else (?:that )?i can (?:help|assist)(?: you)? with(?: today)?\??$"
        r"|thanks?(?: you)? for (?:contacting|reaching out to|calling|choosing) "
        r"(?:us(?! back)|our|(?:\w+ )?(?:support|customer))\b"
        rf"|(?:i|we)(?:'ve| have|'ll| will)? (?:now |just |already )?(?:{_SERVICE}|process|issue) "
        r"(?:your (?:full )?(?:refund|account|identity|order|booking|card|return)|you a refund"
        r"|(?:a|the) (?:full )?(?:refund|credit) (?:to|for) you)"
        r"|i(?:'d| would|'ll| will|'m| am)(?: be)? (?:happy|glad) to (?:assist you|help you with)"
        r"|let me (?:look (?:up|into)|pull up|check) your (?:account|order|booking)"
        r"|(?:i|we) (?:sincerely )?apologi[sz]e for (?:the|any) inconvenience "
        r"(?:you(?:'ve| have) (?:experienced|faced)|our)"
    ),
}


def _any_of(patterns: dict[str, str]) -> str:
    """One pass for all the patterns. The number of the group that matched names the reason."""
    return "|".join(f"({pattern})" for pattern in patterns.values())


_IN_MESSAGE = re.compile(_any_of(_MARKUP), re.M)
_IN_SENTENCE = re.compile(rf"{_LEAD_IN}(?:{_any_of(_SPEECH)})")
_ANY_MARKUP = re.compile(r"[:<*(\[]")


def broke_character(message: str) -> str | None:
    """Why this cannot be a customer's line, such as "plays the agent", or None if it can."""
    text = message.strip().lower()
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if _ANY_MARKUP.search(text) and (match := _IN_MESSAGE.search(text)):
        return _reason(match, _MARKUP)
    for sentence in _SENTENCE_END.split(_QUOTATION.sub('""', text)):
        if match := _IN_SENTENCE.match(sentence):
            return _reason(match, _SPEECH)
    return None


def _reason(match: re.Match[str], patterns: dict[str, str]) -> str:
    return next(reason for reason, found in zip(patterns, match.groups(), strict=True) if found)
