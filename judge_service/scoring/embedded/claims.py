"""Taking a check apart into the simple, positive statements that an entailment model can read.

"Apologises, and never blames the customer" is two claims. The second is looked for as "The agent
blames the customer", and holds if no line shows it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from judge_service.scoring.embedded import vocabulary
from judge_service.scoring.embedded.passages import sentences
from judge_service.scoring.embedded.vocabulary import DEED_VERBS, LIGHT, SPEECH, VERBS, third_person


@dataclass(frozen=True, slots=True)
class Claim:
    statement: str
    also: tuple[str, ...] = ()
    """Other statements, any of which would do as well."""
    forbidden: bool = False
    task: str = ""
    """Set for what is done rather than said: "refund the charge"."""
    deeds: frozenset[str] = frozenset()
    before: "Claim | None" = None
    after: "Claim | None" = None
    conditional: bool = False
    """`after` may never arise."""
    unprompted: bool = False
    beyond: str = ""
    """Why this cannot be decided."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_AGENT = r"(?:(?:the|an?) )?(?:\w+ )??(?:agent|rep|representative|assistant|advis[eo]r|trainee|bot)"
_SUBJECT = _pattern(rf"^(?:(did|does|is|was|has) )?(?:{_AGENT}|they|you)(?: |$)")
_OPENER = _pattern(r"^(?:(?:checks?|measures?|assesses) )?(?:whether|how (?:well|\w+ly)) |^to ")
_ASIDE = _pattern(
    r"\s*\([^()]*\)|,? (?:for example|e\.g\.|for instance|rather than|instead of)\b.*"
)
_FILLER = _pattern(
    r"^(?:(?:should|must|always|then|also|first|has|does|did|do)(?! not\b| never\b)"
    r"|(?!apply|reply|supply|comply|\w*(?:proactive|spontaneous))\w+ly) "
)
_NOT = _pattern(
    r"^(?:(?:does|did|do|should|must|will|has|(is|was))(?: not| never|n't)|never|at no point"
    r"|avoid(?:s|ed)?|refrain(?:s|ed)? from|fail(?:s|ed)? to) (?:ever )?"
)
_UNPROMPTED = _pattern(
    r",? ?\b(?:proactively|spontaneously|unprompted|unasked|on (?:their|its) own(?: initiative)?"
    r"|without (?:first )?being (?:asked|prompted)|(?:without|before) (?:waiting for )?"
    r"(?:the \w+ (?:has |having |to )?(?:to )?|being )(?:ask|request|prompt))\w*(?: (?:for|to)\b.*| first)?"
)
_LEADING = _pattern(r"^(if|when|whenever|after|once|before|by the end|at the \w+)\b ?([^,]*), (.+)")
_TRAILING = _pattern(r"^(.+?),? (before|prior to|after|without|until|unless|if|when) (.+)")
_JOIN = _pattern(r"(,? (?:and|but|or|nor|while) (?:then )?|[,;] (?:then )?)")
_ENDING = _pattern(r"^(?:ending|closing|finishing|hanging|saying goodbye|the (?:end|\w+ ends))")
_REPORTS = _pattern(
    r"^(?:asks?|says?|tells?|explains?|states?|confirms?|checks?|informs?|mentions?)(?:ed)?\b"
)
_NOT_A_VERB = _pattern(r"^(?:the|an?|no|all|any|every|each|there|it|their|customers?|callers?)\b")


def claims(text: str, *, goal: bool = False) -> list[Claim]:
    """All that must hold. In a `goal`, a first word that is not known is taken for a verb."""
    text = _ASIDE.sub("", " ".join(text.replace("’", "'").split()))
    found = [claim for each in sentences(text) for claim in _sentence(each.rstrip(".?! "), goal)]
    return found or [Claim(text, beyond="read a check with no words")]


def _sentence(text: str, goal: bool) -> Iterator[Claim]:
    link, anchor = "", ""
    text = _OPENER.sub("", text)
    if leading := _LEADING.match(text):
        link, anchor, text = leading.groups()
    for clauses in _clauses(text):
        first, *others = (_clause(clause, goal) for clause in clauses)
        if first[0].forbidden:
            # "Never swears or shouts" forbids both.
            others = [[replace(each, forbidden=True) for each in other] for other in others]
            parts = [*first, *(each for other in others for each in other)]
        else:
            also = (*first[0].also, *(other[0].statement for other in others))
            parts = [replace(first[0], also=also), *first[1:]]
        yield from (_linked(part, link.lower(), anchor) for part in parts)


def _clauses(text: str) -> list[list[str]]:
    """Split at each "and" or "or" that starts a new verb. The inner lists are alternatives."""
    head, *rest = _JOIN.split(text)
    groups = [[head]] if head else []
    joins = rest[::2]
    for index, (join, piece) in enumerate(zip(joins, rest[1::2], strict=True)):
        if not groups:
            groups.append([piece])
        elif not _starts_clause(piece, groups[-1][-1]):
            groups[-1][-1] += join + piece
        elif re.search(r"\bn?or\b", next((j for j in joins[index:] if j != ", "), "")):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _starts_clause(piece: str, previous: str) -> bool:
    if _SUBJECT.match(piece) and not re.search(r"\b(that|if|whether)\b", previous):
        return True
    previous = _predicate(previous)[0]
    if _NOT.match(piece) and " that " not in previous:
        return True
    word, _, rest = _FILLER.sub("", piece).partition(" ")
    verb, form = VERBS.get(word, ("", ""))
    head = VERBS.get(_NOT.sub("", previous).partition(" ")[0].lower(), ("", "present"))[1]
    if form != head or (form == "base" and " to " in previous):
        return False
    # Many of these verbs are nouns too ("fees and refunds"), but a noun takes no object.
    noun = verb in {"address", "email", "request", "offer", "state"} or verb not in SPEECH
    return not noun or (bool(rest) and " that " not in previous)


def _predicate(clause: str) -> tuple[str, bool]:
    """A clause without its subject, if that is the agent, and whether it was."""
    if subject := _SUBJECT.match(clause):
        copula = "is " if (subject[1] or "").lower() in {"is", "was"} else ""
        clause = copula + clause[subject.end() :]
    while filler := _FILLER.match(clause):
        clause = clause[filler.end() :]
    return clause, bool(subject)


def _clause(text: str, goal: bool) -> list[Claim]:
    text, unprompted = _UNPROMPTED.subn("", text)
    text = text.strip()
    link, anchor = "", ""
    if trailing := _TRAILING.match(text):
        reported = _REPORTS.match(_NOT.sub("", _predicate(trailing[1])[0]))
        quoted = reported and (trailing[2] in {"if", "when"} or " that " in trailing[1])
        if not quoted and (trailing[2] not in {"without", "until"} or _is_event(trailing[3])):
            text, link, anchor = trailing.groups()
    claim = replace(_simple(text, goal), unprompted=bool(unprompted))
    if link == "without" and not claim.forbidden:
        return [claim, replace(_simple(anchor, goal=False), forbidden=True)]
    if goal and (refused := re.match(r"The agent (?:refuses|declines) to (.+)\.", claim.statement)):
        return [claim, replace(_simple(refused[1], goal), forbidden=not claim.forbidden)]
    return [_linked(claim, link, anchor)]


def _is_event(text: str) -> bool:
    return bool(re.match(r"(?:first )?\w+ing\b|.* (?:is|are|has|have) ", text))


def _linked(claim: Claim, link: str, anchor: str) -> Claim:
    if not anchor or _ENDING.match(anchor) or link.startswith(("by", "at")):
        return claim
    event = _simple(re.sub(r"^(an? (?:\w+ ){0,2}\w+)$", r"there is \1", anchor), goal=False)
    if event.forbidden:
        # "When a booking is not possible" is something that happens, not something absent.
        event = Claim(f"{anchor[0].upper()}{anchor[1:]}.")
    if link in {"before", "prior to", "without", "until", "unless"}:
        return replace(claim, before=event)
    return replace(claim, after=event, conditional=link in {"if", "when", "whenever"})


def _simple(text: str, goal: bool) -> Claim:
    predicate, of_agent = _predicate(text)
    if negation := _NOT.match(predicate):
        predicate = ("is " if negation[1] else "") + _predicate(predicate[negation.end() :])[0]
    word, _, rest = predicate.partition(" ")
    word = word.lower()
    verb, form = VERBS.get(word, ("", ""))
    if word in {"is", "was", "be", "being"}:
        verb = "be"
    elif negation and negation[0].lower().startswith("avoid") and not word.endswith("ing"):
        verb, rest = "use", predicate
    elif form and not of_agent and re.match(r"(?:is|are|was|were|has|have)\b", rest):
        return _about_something_else(text, goal)
    elif not verb:
        if not (of_agent or negation or goal or word.endswith("s")) or _NOT_A_VERB.match(word):
            return _about_something_else(text, goal)
        if word.endswith(("ing", "ed")):
            statement = f"The agent {'is ' * word.endswith('ing')}{word} {rest}".strip()
            return Claim(f"{statement}.", forbidden=bool(negation))
        verb = re.sub(r"(?<=sh|ch|ss)es$|(?<!s)s$", "", re.sub("ies$", "y", word))
    rest, none = re.subn(r"^no ", "", rest)
    return _of_agent(verb, rest, bool(negation or none), goal)


def _of_agent(verb: str, rest: str, forbidden: bool, goal: bool) -> Claim:
    predicate = f"{'is' if verb == 'be' else third_person(verb)} {rest}".strip()
    if not forbidden and vocabulary.MANNER.search(predicate):
        return Claim(vocabulary.RUDE, forbidden=True)
    if won := re.match(r"(?:persuades|convinces|gets) the \w+ to (?:agree to )?(.+)", predicate):
        return Claim(f"The customer agrees to {won[1]}.", forbidden=forbidden)
    claim = Claim(
        f"The agent {predicate}.", forbidden=forbidden, beyond=vocabulary.beyond(predicate)
    )
    if plain := vocabulary.gloss(predicate):
        return claim if forbidden else replace(claim, also=(f"The agent {plain}.",))
    if verb in SPEECH or verb == "be" or re.search(r"\bthe (call|conversation|chat)\b", rest):
        return claim
    deeds = vocabulary.deeds(verb) if verb in DEED_VERBS else vocabulary.main_deeds(rest)
    if verb in {"give", "provide", "get"} and not re.match(
        r"(the customer )?an? (\w+ )?\w+$", rest
    ):
        deeds = frozenset()
    if (
        goal
        or verb in DEED_VERBS
        or (verb in LIGHT and deeds)
        or verb in {"resolve", "solve", "fix"}
    ):
        return replace(claim, task=f"{verb} {rest}".strip(), deeds=deeds)
    return claim


def _about_something_else(text: str, goal: bool) -> Claim:
    """A statement such as "No refund is promised" or "The order is cancelled"."""
    positive, negations = re.subn(
        r"^[Nn]o\b ?|^((?:\S+ ){1,4}?(?:is|are|was|were|does|did|has))(?: not| never|n't)\b",
        lambda match: match[1] or "",
        text,
        count=1,
    )
    claim = Claim(
        f"{positive[:1].upper()}{positive[1:]}.",
        forbidden=bool(negations),
        beyond=vocabulary.beyond(positive.lower()),
    )
    done = re.search(
        r"\b(?:is|are|was|were|been|gets|receives) (?:an? |the |their )?(\w+)", positive
    )
    verb = VERBS.get(done[1], ("", ""))[0] if done else ""
    if verb in DEED_VERBS or (goal and verb in LIGHT):
        deeds = vocabulary.deeds(verb) or vocabulary.main_deeds(positive)
        return replace(claim, task=f"see that {positive[0].lower()}{positive[1:]}", deeds=deeds)
    return claim
