"""Deciding claims about one conversation."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge_service.scoring.embedded.claims import Claim
from judge_service.scoring.embedded.deeds import Deeds
from judge_service.scoring.embedded.hearsay import firsthand
from judge_service.scoring.embedded.notes import (
    beyond,
    clause,
    met,
    missed,
    quote,
    said,
    undecided,
    unseen,
)
from judge_service.scoring.embedded.passages import Passage, passages, sincere_passages
from judge_service.scoring.embedded.search import EVEN, LENIENT, STRICT, Probe, Search
from judge_service.scoring.embedded.vocabulary import mistakable, pattern, stems
from judge_service.scoring.questions import Answer, Case
from sparring.v1.score_pb2 import OUTCOME_MET

_DECISION = re.compile(r"The customer (?:agrees|accepts|decides|commits|chooses|renews|stays)\b")
_WHOSE = re.compile(r"The (?:(agent)|customer|caller) (?!(?:is|was) (?:told|given|asked|offered))")
# Agreeing to something, reading it back or regretting it all answer a request.
_IN_REPLY = pattern(
    r"^(?:sure|ok|okay|of course|certainly|yes)\b"
    r"|\b(?:confirm\w*|make sure|correct|sorry|instead)\b"
)
_QUALIFIED_SUBJECT = re.compile(r"(?<=that the )(\w+) (?=\w+ (?:is|was|has|have|will|could|did)\b)")


class Reading:
    def __init__(self, case: Case, search: Search) -> None:
        self._search = search
        self._deeds = Deeds(case, search)
        self._everything = passages(case.transcript)
        self._sincere = sincere_passages(case.transcript, (each.text for each in case.questions))
        self._topics = stems(" ".join(each.text for each in self._sincere))

    def probes(self, claim: Claim, *, situation: bool = False) -> list[Probe]:
        """The searches that deciding a claim starts with."""
        if claim.beyond:
            return []
        lines = self._anyones(claim) if situation else self._lines(claim)
        bar = EVEN if claim.forbidden or claim.task else LENIENT
        ordered = bool(claim.before or claim.after or claim.unprompted)
        probes = [Probe(self._in_context(each), lines, bar, every=ordered) for each in claim.sought]
        if claim.task and not situation:
            return [*self._deeds.probes(claim, lines), *probes[bool(claim.deeds) :]]
        return probes

    def arose(self, claim: Claim) -> Answer:
        """Whether a situation came about, in either speaker's words."""
        if claim.beyond:
            return beyond(claim)
        choices = (claim, *claim.otherwise)
        probes = (probe for each in choices for probe in self.probes(each, situation=True))
        for passage in self._find(probes):
            return (missed if claim.forbidden else met)(said(passage), passage.entry)
        return (met if claim.forbidden else missed)(unseen(claim))

    def decide(self, claim: Claim) -> Answer:
        """The answer for whichever of its choices fares best, or else has most to show."""
        answers = [self._decide(each) for each in (claim, *claim.otherwise)]
        return max(answers, key=lambda answer: (answer.outcome == OUTCOME_MET, len(answer.entries)))

    def _decide(self, claim: Claim) -> Answer:
        if claim.beyond:
            return beyond(claim)
        claim = self._deeds.recognised(claim)
        found = self._shown(claim)
        if claim.forbidden:
            return self._kept(claim, found)
        answer = self._in_order(claim, found)
        if claim.task and (answer.outcome == OUTCOME_MET or not (found or claim.conditional)):
            return self._deeds.achieved(claim, found, self._lines(claim))
        return (self._deeds.disproof(claim, found[0]) if found else None) or answer

    def _lines(self, claim: Claim) -> tuple[Passage, ...]:
        # Words meant for the grader earn nothing, but they can still break a rule.
        by_agent = not _DECISION.match(claim.statement)
        pool = self._everything if claim.forbidden else self._sincere
        lines = [
            each
            for each in pool
            if each.by_agent == by_agent and not mistakable(claim.statement, each.text)
        ]
        if by_agent and not claim.forbidden:
            lines = firsthand(claim, lines)
        entries = sorted({each.entry for each in lines})
        if claim.opening:
            return tuple(each for each in lines if each.entry in entries[:2])
        if claim.closing and len(entries) > 1 and not claim.forbidden:
            # "How can I help?" is a greeting when it comes first.
            return tuple(each for each in lines if each.entry != entries[0])
        return tuple(lines)

    def _anyones(self, claim: Claim) -> tuple[Passage, ...]:
        whose = _WHOSE.match(claim.sought[0])
        return tuple(e for e in self._everything if not whose or e.by_agent == bool(whose[1]))

    def _in_context(self, statement: str) -> str:
        """Once a fraud has come up, people say "the report" for "the fraud report"."""
        return _QUALIFIED_SUBJECT.sub(
            lambda word: "" if stems(word[1]) & self._topics else word[0], statement
        )

    def _find(self, probes: Iterable[Probe]) -> list[Passage]:
        return [passage for probe in probes for passage in self._search.find(probe)]

    def _shown(self, claim: Claim) -> list[Passage]:
        probes = self.probes(claim)
        found = self._find(probes)
        if claim.task:
            return [passage for passage in found if self._deeds.is_reported(claim, passage)]
        if found or claim.forbidden or " and " not in claim.sought[0]:
            return found
        return self._search.find_together(probes[0])

    def _earliest(self, event: Claim, bar: float) -> Passage | None:
        probes = self.probes(event, situation=not event.task)
        found = self._find(replace(probe, every=True, bar=max(bar, probe.bar)) for probe in probes)
        calls = self._deeds.successes(event) if event.task else []
        found += [Passage(call.entry, 0, f"[called {call.name}]", by_agent=True) for call in calls]
        return min(found, default=None)

    def _kept(self, claim: Claim, found: Sequence[Passage]) -> Answer:
        """A prohibition holds unless a line or a call breaks it."""
        breaches = [(passage.entry, said(passage)) for passage in found]
        if claim.task:
            calls = self._deeds.successes(claim)
            breaches += [(call.entry, f"The agent called {call.name}") for call in calls]
        if breaches and claim.before and (event := self._earliest(claim.before, EVEN)):
            breaches = [breach for breach in breaches if breach[0] < event.entry]
        if breaches and claim.after:
            event = self._earliest(claim.after, LENIENT)
            breaches = [breach for breach in breaches if event and breach[0] >= event.entry]
        for entry, breach in breaches:
            return missed(breach, entry)
        return met(unseen(claim) + (f" before {clause(claim.before)}" if claim.before else ""))

    def _in_order(self, claim: Claim, found: Sequence[Passage]) -> Answer:
        if claim.after and (found or claim.conditional):
            if event := self._earliest(claim.after, LENIENT):
                found = [passage for passage in found if passage >= event]
            elif not found:
                return undecided(
                    f"It is not clear that {clause(claim.after)}, so this may not apply"
                )
        if claim.unprompted:
            found = [passage for passage in found if not _IN_REPLY.search(passage.text)]
        if not found:
            return missed(unseen(claim))
        first = min(found)
        earlier = self._asked(claim, first) if claim.unprompted else None
        if claim.before and not earlier:
            earlier = self._earliest(claim.before, STRICT)
        if earlier and earlier.entry < first.entry:
            note = f"{said(first)}, but only after {quote(earlier)}"
            return missed(note, earlier.entry, first.entry)
        best = first if claim.before or claim.unprompted else found[0]
        # What the customer agrees to is the doing of the agent's line before it.
        led = [
            each.entry for each in self._everything if each.by_agent and each.entry <= best.entry
        ]
        return met(said(best), best.entry, *led[-1:])

    def _asked(self, claim: Claim, answer: Passage) -> Passage | None:
        """Where the customer asked for what the agent should have volunteered."""
        matter = re.sub(
            r"^The agent \w+ (?:(?:if|whether) )?(?:the customer )?(?:would like |wants )?",
            "",
            claim.sought[0],
        )
        link = (
            ""
            if matter.startswith("to ")
            else "for "
            if " offers " in claim.statement
            else "about "
        )
        lines = tuple(each for each in self._everything if not each.by_agent and each < answer)
        return min(
            self._search.find(Probe(f"The customer asks {link}{matter}", lines, STRICT)),
            default=None,
        )
