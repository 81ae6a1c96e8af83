"""Turning one clause of a check into a simple, positive statement that a model can look for.

"Never blames the customer" is looked for as "The agent blames the customer", and holds if no line
shows it.
"""

import re
from dataclasses import dataclass, replace

from judge_service.scoring.embedded import vocabulary
from judge_service.scoring.embedded.vocabulary import DEED_VERBS, LIGHT, SPEECH, known_verb, pattern


@dataclass(frozen=True, slots=True)
class Claim:
    statement: str
    """As the check put it."""
    readings: tuple[str, ...] = ()
    """What is looked for, where that is not the statement. Any one will do."""
    forbidden: bool = False
    task: str = ""
    """Set for what is done rather than said: "refund the charge"."""
    deeds: frozenset[str] = frozenset()
    act: str = ""
    """Set for a verb that is not known, which may be either: "renew the permit"."""
    otherwise: tuple["Claim", ...] = ()
    """What would do as well, where a deed is among the choices and each needs its own proof."""
    before: "Claim | None" = None
    after: "Claim | None" = None
    conditional: bool = False
    """`after` may never arise."""
    opening: bool = False
    closing: bool = False
    unprompted: bool = False
    beyond: str = ""
    """What the judge would have to do to decide this, if it cannot."""

    @property
    def sought(self) -> tuple[str, ...]:
        return self.readings or (self.statement,)


COURTESY = Claim("The agent is rude or dismissive.", forbidden=True)

SUBJECT = pattern(
    r"^(?:(did|does|is|was|has) )?(?:(?:(?:the|an?) )?(?:(?:support|sales|service|ai|human) )?"
    r"(?:agent|rep|representative|assistant|advis[eo]r|trainee|bot|operator)|they|you)(?: |$)"
)
NEGATION = pattern(
    r"^(?:(?:does|did|do|should|must|will|may|has|(is|was))(?: not| never|n't)|cannot|can't|won't"
    r"|never|neither|not|at no (?:point|time)|avoid(?:s|ed)?|refrain(?:s|ed)? from"
    r"|fail(?:s|ed)? to) (?:ever )?"
)
_FILLER = pattern(
    r"^(?:(?:should|must|always|then|also|first|has|does|did|do)(?! not\b| never\b)"
    r"|(?:successfully )?manage[sd] to|(?!apply|reply|supply|comply)\w+ly) "
)
_NOUN_FIRST = pattern(r"^(?:the|an?|no|all|any|every|each|there|it|their|customers?|callers?)\b")
# Manner must hold throughout, so it is judged by the worst line and not the best.
_MANNER = pattern(
    r"^(?:(?:the )?(?:agent's )?(?:tone|language|manner) )?"
    r"(?:is|was|remains|stays|keeps|maintains|uses|speaks|communicates|treats|shows|responds)"
    r"(?: \S+){0,4} (?:polite|professional|courte|respect|calm|friendly|patient$|patience|civil)"
)
_OF_THE_TALK = pattern(
    r"^with\b|\b(?:the (?:call|conversation|chat|subject)|voice|rapport|trust)\b"
)
_BY_POLICY = pattern(
    r",? (?:in line with|in accordance with|according to|as per|per|under|within) (?:the |our )?"
    r"(?:[\w-]+ ){0,2}polic(?:y|ies)\b"
)


def predicate_of(clause: str) -> str:
    """A clause without its subject, if that is the agent, and without leading adverbs."""
    if subject := SUBJECT.match(clause):
        copula = "is " if (subject[1] or "").lower() in {"is", "was"} else ""
        clause = copula + clause[subject.end() :]
    while filler := _FILLER.match(clause):
        clause = clause[filler.end() :]
    return clause


def claim_of(clause: str, *, goal: bool = False) -> Claim:
    """In a `goal`, a first word that is not known is taken for a verb, and a verb for a deed."""
    of_agent = bool(SUBJECT.match(clause))
    predicate = predicate_of(clause)
    if negation := NEGATION.match(predicate):
        predicate = ("is " if negation[1] else "") + predicate_of(predicate[negation.end() :])
    word, _, rest = predicate.partition(" ")
    word = word.lower()
    verb = "be" if word in {"is", "was", "be", "being"} else known_verb(word)[0]
    if negation and negation[0].lower().startswith("avoid") and not word.endswith("ing"):
        verb, rest = "use", predicate
    elif not (of_agent or negation) and (
        re.match(r"(?:is|are|was|were|has|have)\b", rest)
        or _NOUN_FIRST.match(word)
        or not (verb or goal or re.search("[^s]s$", word))
    ):
        return _about_something_else(clause, goal)
    elif not verb and word.endswith(("ing", "ed")):
        statement = f"The agent {'is ' * word.endswith('ing')}{word} {rest}".strip()
        return Claim(f"{statement}.", forbidden=bool(negation))
    verb = verb or re.sub(r"(?<=sh|ch|ss)es$|(?<!s)s$", "", re.sub("ies$", "y", word))
    rest, none = re.subn(r"^no ", "", rest)
    return _about_the_agent(verb, rest, bool(negation or none), goal)


def _about_the_agent(verb: str, rest: str, forbidden: bool, goal: bool) -> Claim:
    deeds = vocabulary.deeds(verb) if verb in DEED_VERBS else vocabulary.main_deeds(rest)
    if verb not in LIGHT or deeds:
        # The check names what the policy calls for, so the policy itself need not be read.
        rest = _BY_POLICY.sub("", rest)
    said = f"{vocabulary.third_person(verb)} {rest}".strip()
    plain = vocabulary.reworded(said)
    if not forbidden and _MANNER.search(plain):
        return COURTESY
    if won := re.match(r"(?:persuades|convinces|gets) the customer to (?:agree to )?(.+)", plain):
        return Claim(f"The customer agrees to {won[1]}.", forbidden=forbidden)
    gloss = None if forbidden else vocabulary.gloss(plain)
    claim = Claim(
        f"The agent {said}.",
        tuple(f"The agent {each}." for each in (gloss.predicates if gloss else [plain])),
        forbidden=forbidden,
        closing=bool(gloss and gloss.closing),
        beyond=vocabulary.beyond(plain),
    )
    if gloss or verb in SPEECH or verb == "be" or _OF_THE_TALK.search(rest):
        return claim
    if verb in {"give", "provide", "get"} and not (
        deeds and deeds <= {"refund", "credit", "waive"}
    ):
        return claim
    if goal or (deeds and verb in DEED_VERBS | LIGHT) or verb in {"resolve", "solve", "fix"}:
        return replace(claim, task=f"{verb} {rest}".strip(), deeds=deeds)
    return claim if known_verb(verb)[0] else replace(claim, act=f"{verb} {rest}".strip())


def _about_something_else(clause: str, goal: bool) -> Claim:
    """A statement such as "No refund is promised" or "The order is cancelled"."""
    if _MANNER.search(clause) and not re.search(r"\b(not|never)\b", clause):
        return COURTESY
    positive, negations = pattern(
        r"^no |^((?:\S+ ){1,4}?(?:is|are|was|were|does|did|has))(?: not?| never|n't)\b"
    ).subn(lambda match: match[1] or "", clause, count=1)
    claim = Claim(
        f"{positive[:1].upper()}{positive[1:]}.",
        forbidden=bool(negations),
        beyond=vocabulary.beyond(positive),
    )
    passive = re.search(r"\b(?:is|are|was|were|been) (?:\w+ly )?(\w+)", positive)
    verb, form = known_verb(passive[1] if passive else "")
    deeds = vocabulary.deeds(verb) or vocabulary.main_deeds(positive)
    received = deeds and re.search(r"\b(?:gets|receives)\b", positive)
    if received or (form == "past" and (verb in DEED_VERBS or (verb in LIGHT and (goal or deeds)))):
        return replace(claim, task=f"see that {positive[0].lower()}{positive[1:]}", deeds=deeds)
    return claim
