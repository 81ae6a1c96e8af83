"""Words that name a thing without showing it: a promise, or what somebody else said.

The models often take "I will renew it" for renewing it, so such clauses are kept from them.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from judge_service.scoring.embedded import vocabulary
from judge_service.scoring.embedded.claims import Claim
from judge_service.scoring.embedded.passages import Passage
from judge_service.scoring.embedded.vocabulary import pattern

_BETWEEN_CLAUSES = pattern(r"(?<=[.!?,;]) | (?=(?:and|but|so) )")
_PROMISED = pattern(
    r"(?:\b(?:will|shall|going to|about to|let me)|'ll) "
    r"(?:(?:be|get|have|you|it|that|this|(?:the|your) \w+(?<!ed)|now|just|also|then|try to) ){0,4}+"
    # A transfer ends the conversation, so it can only ever be announced.
    r"(?!transfer you)(\w+)"
)
_REPORTED = pattern(
    r"\byou(?: have|'ve)? (?:said|say|mentioned|told me|(?:were|been) (?:told|promised))\b"
)
# For these, giving back the customer's own words is the very thing asked for.
_ECHOES = pattern(
    r"acknowledg|confirm|restat|repeat|recap|summari|paraphras|\bback\b|recogni|understand|listen"
    r"|empath|reflect|refer(?:s|ring) to|clarif|checks|\basks\b|customer (?:said|says|told)"
)


def firsthand(claim: Claim, lines: Iterable[Passage]) -> list[Passage]:
    """The lines, less the clauses that cannot earn this claim."""
    verb = (claim.task or claim.act).partition(" ")[0]
    spellings = vocabulary.forms(verb) if verb and verb not in vocabulary.LIGHT else {}
    echoes = _ECHOES.search(claim.statement)

    def counts(clause: str) -> bool:
        promised = " ".join(_PROMISED.findall(clause)).lower()
        return not (
            claim.deeds & vocabulary.deeds(promised)
            or spellings.keys() & promised.split()
            or (_REPORTED.search(clause) and not echoes)
        )

    kept = (
        replace(each, text=" ".join(filter(counts, _BETWEEN_CLAUSES.split(each.text))))
        for each in lines
    )
    return [each for each in kept if re.search(r"\w", each.text)]
