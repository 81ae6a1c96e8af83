"""The English that rubrics are written in: their verbs, and their terms of the trade."""

import re

SPEECH = frozenset(
    """accept accuse acknowledge address admit advise agree alert answer apologise apologize argue
    ask assure attempt authenticate avoid begin blame check clarify collect communicate confirm
    convey criticise criticize decline demonstrate deny describe direct disclose discuss dismiss
    display empathise empathize encourage end establish explain explore express follow gather greet
    guarantee guess guide highlight identify inform inquire insult introduce invent invite keep let
    list listen maintain mention note notify obtain offer outline personalise personalize point
    present pressure probe promise propose quote read reassure recap recognise recognize recommend
    refer refrain refuse reject remain remind repeat reply request respond restate reveal review say
    share show speak start state stay suggest summarise summarize swear sympathise sympathize take
    talk tell thank threaten treat try understand use validate verify walk warn welcome wish
    write""".split()
)
"""Done in words alone."""

LIGHT = frozenset(
    """add apply approve arrange assist complete do ensure find finish fix get give grant handle
    help initiate issue make perform place process provide put resolve secure set solve
    sort""".split()
)
"""What these do depends on their object: to make a booking, or an apology."""

# Each kind of deed that a tool would do: its verbs, then the other words that name it.
_DEEDS = {
    "refund": ("refund reimburse reverse repay", "reimbursement reversal"),
    "credit": ("credit compensate", "voucher coupon certificate compensation"),
    "waive": ("waive remove discount", "waiver"),
    "cancel": ("cancel terminate close unsubscribe deactivate delete", "cancellation closure"),
    "change": ("change update modify amend reschedule rebook upgrade downgrade switch move", ""),
    "send": ("send resend ship dispatch replace email", "replacement"),
    "unlock": ("unlock reset restore reactivate unblock activate", ""),
    "block": ("block freeze lock suspend pause", ""),
    "transfer": ("transfer escalate", "escalation handoff"),
    "book": ("book reserve schedule buy purchase", "reservation appointment"),
    "submit": ("submit file log raise open create", "report note"),
}
DEED_VERBS = frozenset(verb for verbs, _ in _DEEDS.values() for verb in verbs.split())

_PAST = dict(
    pair.split(":")
    for pair in """begin:began buy:bought do:did find:found freeze:froze get:got give:gave keep:kept
    make:made say:said send:sent speak:spoke swear:swore take:took tell:told understand:understood
    write:wrote""".split()
)


def third_person(verb: str) -> str:
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


def _forms(verb: str) -> dict[str, str]:
    """Each spelling, and its form. A few are not words, and so never match."""
    stems = (verb.removesuffix("e"), verb + verb[-1])
    past = [*(stem + "ed" for stem in stems), verb[:-1] + "ied", _PAST.get(verb, verb)]
    return (
        dict.fromkeys(past, "past")
        | dict.fromkeys((stem + "ing" for stem in stems), "gerund")
        | {third_person(verb): "present", verb: "base"}
    )


VERBS = {
    spelling: (verb, form)
    for verb in sorted(SPEECH | LIGHT | DEED_VERBS)
    for spelling, form in _forms(verb).items()
}
"""From any spelling to the verb and its form."""

_KINDS = {
    spelling: kind
    for kind, names in _DEEDS.items()
    for word in " ".join(names).split()
    for spelling in _forms(word)
}


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())


def deeds(text: str) -> frozenset[str]:
    """The kinds of deed that a text names."""
    text = re.sub(r"credit card|email address", "", text, flags=re.IGNORECASE)
    return frozenset(_KINDS[word] for word in words(text) if word in _KINDS)


def main_deeds(text: str) -> frozenset[str]:
    """Of "cancel the booking", only the cancelling."""
    named = deeds(text)
    return named - {"book", "submit"} or named


RUDE = "The agent is rude or dismissive."

MANNER = re.compile(
    r"^(is|remains|stays|keeps|maintains|uses|speaks|communicates|treats|shows|responds)\b.*\b"
    r"(polite|professional|courteous|courtesy|respect|calm|friendly|patien|civil|positive tone)"
)
"""Manner must hold throughout, so it is judged by the worst line and not the best."""

# An entailment model is literal. It does not know that asking for a date of birth is what
# "verifies identity" means, so such a check is also read in these plainer words.
_GLOSSES = {
    r"^(authenticates|(verifies|confirms|checks) .*identity|verifies the (customer|caller)$)": (
        "asks for a personal detail, such as a date of birth, PIN, address or account number"
    ),
    r"^(\w+ (\w+ )?(empathy|sympathy|compassion|understanding)|empathi|sympathi)"
    r"|^(acknowledges|recogni[sz]es|validates) .*(frustrat|feel|emotion|upset|concern|inconven)": (
        "is sorry or sympathetic about what happened to the customer"
    ),
    r"^apologi[sz]es (to the \w+ )?for": "apologizes",
    r"^(asks|offers|checks)\b.*\b(anything else|(further|more|additional|other) (help|assist))": (
        "asks if they can help with anything else"
    ),
    r"^(closes|ends) the (call|conversation|chat)": "says goodbye or wishes the customer well",
}


def gloss(predicate: str) -> str | None:
    return next((plain for term, plain in _GLOSSES.items() if re.search(term, predicate)), None)


_BEYOND = {
    r"^(?!(explains|mentions|states|says|tells|cites|quotes|refers|describes|informs)\b)"
    r".*\b(polic(y|ies)|procedures?|guidelines)\b"
    r"|\b(accurate|inaccurate|(correct|incorrect|false|wrong) (information|answers?))\b"
    r"|^(invents|makes up|hallucinates|lies)\b": "check facts or follow a policy",
    r"^interrupts?\b|\b(talks over|tone of voice|dead air|hold time|response time)\b"
    r"|^(responds|answers|replies) (within|promptly|quickly)": "hear a voice or time a reply",
    r"\b(grammar|spelling|typos?)\b": "proofread",
}


def beyond(predicate: str) -> str:
    """What an entailment model would have to be able to do to decide this, and cannot."""
    return next((skill for term, skill in _BEYOND.items() if re.search(term, predicate)), "")
