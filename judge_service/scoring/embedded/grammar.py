"""Taking a check apart: its clauses, and the order and conditions that it sets between them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from judge_service.scoring.embedded.claims import NEGATION, SUBJECT, Claim, claim_of, predicate_of
from judge_service.scoring.embedded.vocabulary import DEED_VERBS, SPEECH, known_verb, pattern, words
from judge_service.scoring.questions import Kind
from service_kit.embedded.text import sentences

_OPENER = pattern(r"^(?:(?:measures?|assesses) )?(?:whether|how (?:well|\w+ly)) |^to ")
_BRACKETED_EXAMPLES = pattern(r" ?\((?:e\.g\.|for example|such as|like),? ([^()]*)\)")
_ASIDE = pattern(r" ?\([^()]*\)|,? (?:rather than|instead of|so that|because) [^.;]*")
_EXAMPLES = pattern(r",? (?:such as|for example|for instance|e\.g\.),? (.+)")
_UNPROMPTED = pattern(
    r",? ?\b(?:proactively|spontaneously|unprompted|unasked|on (?:their|its) own(?: initiative)?"
    r"|(?:without|before) (?:first |waiting (?:for|to) )?"
    r"(?:the \w+ (?:has |had |having |first )?(?:to )?|being |be )(?:ask|request|prompt))\w*"
    r"(?: (?:for|to)\b.*| first| it| one)?"
)
_OPENING = pattern(r",? ?\b(?:at|in) the (?:start|beginning|opening)(?: of the \w+)?,?")
_CLOSING = pattern(
    r",? ?\b(?:(?:at|by|towards?|near) the (?:end|close)(?: of the \w+)?|before (?:ending|closing"
    r"|finishing|wrapping up|hanging up|saying goodbye|the end|the \w+ ends)"
    r"(?: (?:of )?the (?:call|chat|conversation))?(?=,|$)),?"
)
_LEADING = pattern(r"^(if|when|whenever|after|once|before) ([^,]*), (.+)")
_TRAILING = pattern(r"^(.+?),? (before|prior to|after|without|until|unless|if|when) (.+)")
_JOIN = pattern(r"(,? (?:and|but|or|nor|while) (?:then )?|[,;] (?:then )?)")
_VERB_LIST = pattern(r"\b((?:\w+, ){0,5}\w+),? (or|and) (\w+) ((?:the|an?|their) [^,;]+|it\b)")
_REPORTS = pattern(
    r"^(?:ask|say|said|tell|told|explain|state|confirm|check|inform|mention|let|noti)"
)
_ALSO_NOUNS = {"address", "offer", "request", "state", "note", "answer", "use", "end", "start"}


def claims(text: str, kind: Kind = Kind.CHECK) -> list[Claim]:
    """All that must hold."""
    text = _BRACKETED_EXAMPLES.sub(r", such as \1", text)
    found = [
        claim
        for sentence in sentences(text)
        for claim in _sentence(_ASIDE.sub("", sentence).strip(".?!-•* "), kind)
    ]
    return found or [Claim(text, beyond="read a check with no words")]


def _sentence(text: str, kind: Kind) -> Iterator[Claim]:
    link, anchor = "", ""
    text = _OPENER.sub("", text)
    if not _CLOSING.match(text) and (leading := _LEADING.match(text)):
        link, anchor, text = leading.groups()
    if kind in {Kind.RATING, Kind.CHECK} and _is_heading(text):
        text = f"The agent shows {text.lower()}"
    for alternatives in _clauses(_VERB_LIST.sub(_with_object_each, text)):
        first, *others = (_clause(each, kind == Kind.OBJECTIVE) for each in alternatives)
        rest = [claim for other in others for claim in other]
        if first[0].forbidden:
            # "Never swears or shouts" forbids both.
            parts = [*first, *(replace(claim, forbidden=True) for claim in rest)]
        elif any(claim.task for claim in (first[0], *rest)):
            choices = [_linked(other[0], link.lower(), anchor) for other in others]
            parts = [replace(first[0], otherwise=tuple(choices)), *first[1:]]
        else:
            sought = (each for claim in (first[0], *rest) for each in claim.sought)
            parts = [replace(first[0], readings=tuple(sought)), *first[1:]]
        yield from (_linked(part, link.lower(), anchor) for part in parts)


def _with_object_each(found: re.Match[str]) -> str:
    """ "Refunds or replaces the lamp" is "refunds the lamp or replaces the lamp"."""
    verbs = [*found[1].split(", "), found[3]]
    leads = not NEGATION.sub("", predicate_of(found.string[: found.start()]))
    known = [known_verb(verb) for verb in verbs]
    if not leads or any(verb not in DEED_VERBS or form != known[0][1] for verb, form in known):
        return found[0]
    return f" {found[2]} ".join(f"{verb} {found[4]}" for verb in verbs)


def _is_heading(text: str) -> bool:
    """Such as "Empathy and tone": a few words, with no subject and no verb."""
    said = words(text)
    return (
        0 < len(said) <= 5
        and not (NEGATION.match(text) or SUBJECT.match(text) or known_verb(said[0])[0])
        and not re.search(r"\b(the|no|is|are|was|were|\w*[^s ]s|\w+ed)\b", " ".join(said))
    )


def _clauses(text: str) -> list[list[str]]:
    """Split at each "and" or "or" that starts a new verb. The inner lists are alternatives."""
    head, *rest = _JOIN.split(text)
    groups = [[head]]
    joins = rest[::2]
    for index, (join, piece) in enumerate(zip(joins, rest[1::2], strict=True)):
        if not _starts_clause(piece, groups[-1][-1]):
            groups[-1][-1] += join + piece
        elif re.search(r"\bn?or\b", next((each for each in joins[index:] if each != ", "), "")):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups if words(text) else []


def _starts_clause(piece: str, previous: str) -> bool:
    previous = predicate_of(previous)
    if _CLOSING.fullmatch(previous) or _OPENING.fullmatch(previous):
        return False
    quoting = re.search(r"\b(that|if|whether)\b", previous)
    if SUBJECT.match(piece) or (NEGATION.match(piece) and not piece.startswith("not ")):
        return not quoting
    word, _, rest = predicate_of(piece).partition(" ")
    verb, form = known_verb(word)
    head = NEGATION.sub("", previous).partition(" ")[0]
    expected = known_verb(head)[1] or ("present" if head.endswith("s") else "base")
    if form != expected or (form == "base" and not rest) or (form == "base" and " to " in previous):
        return False
    # Many verbs are nouns too ("fees and refunds"), but a noun takes no object.
    return (verb in SPEECH and verb not in _ALSO_NOUNS) or (bool(rest) and not quoting)


def _clause(text: str, goal: bool) -> list[Claim]:
    text, unprompted = _UNPROMPTED.subn("", text)
    text, opening = _OPENING.subn("", text)
    text, closing = _CLOSING.subn("", text)
    text, link, anchor = _split_off_event(text.strip())
    if link == "after" and re.search(r"\bonly\b", text):
        claim = claim_of(re.sub(r"\bonly | only$", "", text), goal=goal)
        return [_linked(replace(claim, forbidden=True), "before", anchor)]
    claim = _with_examples(text, goal)
    claim = replace(
        claim,
        unprompted=bool(unprompted),
        opening=bool(opening),
        closing=claim.closing or bool(closing),
    )
    if link == "without" and not claim.forbidden:
        return [claim, replace(claim_of(anchor), forbidden=True)]
    refused = re.match(r"The agent (?:refuses|declines|denies) (to )?(.+)\.", claim.statement)
    if refused and not claim.forbidden:
        # To refuse and then give way is not to refuse.
        given = claim_of(refused[2] if refused[1] else f"grants {refused[2]}")
        return [claim, replace(given, forbidden=True)]
    return [_linked(claim, link, anchor)]


def _split_off_event(text: str) -> tuple[str, str, str]:
    """ "Apologises before explaining" has an event. "Says when it will arrive" has none."""
    if trailing := _TRAILING.match(text):
        main, link, event = trailing[1], trailing[2].lower(), trailing[3]
        reported = _REPORTS.match(NEGATION.sub("", predicate_of(main)))
        quoted = reported and (link in {"if", "when"} or re.search(r"\b(that|how|what)\b", main))
        happens = re.match(r"(?:first )?\w+ing\b|.* (?:is|are|has|have) ", event)
        if not quoted and (happens or link not in {"without", "until"}):
            return main, link, event
    return text, "", ""


def _with_examples(text: str, goal: bool) -> Claim:
    """ "Asks for proof, such as a receipt or a photo" is also met by asking for either."""
    examples = _EXAMPLES.search(text)
    if not examples:
        return claim_of(text, goal=goal)
    claim = claim_of(text[: examples.start()], goal=goal)
    lead = re.match(r"The agent (\w+)(?: the customer)?( (?:for|about|to))? ", claim.statement)
    if not lead or claim.task:
        return claim
    link = lead[2] or (" for" if lead[1] == "asks" else "")
    listed = re.split(r",? (?:or|and) |, ", examples[1])
    # In "another time or date", the last word cannot stand alone.
    separate = all(len(each.split()) > 1 for each in listed)
    readings = [
        f"The agent {lead[1]}{link} {each}." for each in (listed if separate else [examples[1]])
    ]
    general = claim_of(text, goal=goal).statement
    return replace(claim, readings=(general, *readings))


def _linked(claim: Claim, link: str, anchor: str) -> Claim:
    if not anchor:
        return claim
    thing = re.fullmatch(r"an? (?:\w+ ){0,2}\w+(?<!s)(?<!ed)", anchor)
    event = claim_of(f"there is {anchor}" if thing else anchor)
    if event.forbidden:
        # "When a booking is not possible" is something that happens, not something absent.
        event = Claim(f"{anchor[0].upper()}{anchor[1:]}.")
    if link in {"before", "prior to", "without", "until", "unless"}:
        return replace(claim, before=event)
    return replace(claim, after=event, conditional=link in {"if", "when", "whenever"})
