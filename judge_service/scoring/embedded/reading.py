"""Deciding claims about one conversation."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from judge_service.scoring.embedded import vocabulary
from judge_service.scoring.embedded.calls import Call, actions
from judge_service.scoring.embedded.claims import Claim
from judge_service.scoring.embedded.passages import Passage, passages, sentences, sincere_passages
from judge_service.scoring.embedded.search import Probe, Search
from judge_service.scoring.questions import Answer, Case
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_MISSED, OUTCOME_UNDECIDED

_DONE = "The request has been completed."
_NOT_DONE = "The request could not be completed."
_DECISION = re.compile(r"The customer (?:agrees|accepts|decides|commits|chooses|renews|stays)\b")


class Reading:
    def __init__(self, case: Case, search: Search) -> None:
        self._search = search
        self._everything = passages(case.transcript)
        self._sincere = sincere_passages(case.transcript, (each.text for each in case.questions))
        self._calls = actions(case.transcript)
        self._calls_visible = case.tool_calls_visible

    def probes(self, claim: Claim, *, situation: bool = False) -> list[Probe]:
        """The searches that deciding a claim starts with."""
        if claim.beyond:
            return []
        # Words meant for the grader earn nothing, but they can still break a rule.
        said = self._everything if claim.forbidden or situation else self._sincere
        if situation:
            subject = re.match(r"The (?:(agent)|customer|caller) (?!is \w+ed\b)", claim.statement)
            said = [each for each in said if not subject or each.by_agent == bool(subject[1])]
        else:
            by_agent = not _DECISION.match(claim.statement)
            said = [each for each in said if each.by_agent == by_agent]
        ordered = bool(claim.before or claim.after or claim.unprompted)
        probes = [
            Probe(statement, tuple(said), every=ordered, strictness=claim.forbidden)
            for statement in (claim.statement, *claim.also)
        ]
        if not claim.task or situation:
            return probes
        # "It's booked" says nothing of a table, unless the reader knows what was asked for.
        done = Probe(_DONE, _statements(said), f"The agent was asked to {claim.task}.", every=True)
        return [done, *(probes[1:] if claim.deeds else probes)]

    def arose(self, claim: Claim) -> Answer:
        """Whether a situation came about, in either speaker's words."""
        if claim.beyond:
            return _undecided(f"The embedded judge cannot {claim.beyond}.")
        found = self._find(self.probes(claim, situation=True))
        if not found:
            outcome = OUTCOME_MET if claim.forbidden else OUTCOME_MISSED
            return Answer(outcome, f"Nothing in the conversation shows that {_clause(claim)}.")
        outcome = OUTCOME_MISSED if claim.forbidden else OUTCOME_MET
        return Answer(outcome, f"{_said(found[0])}.", [found[0].entry])

    def decide(self, claim: Claim) -> Answer:
        if claim.beyond:
            return _undecided(f"The embedded judge cannot {claim.beyond}.")
        found = self._shown(claim)
        if claim.forbidden:
            return self._kept(claim, found)
        answer = self._in_order(claim, found)
        if claim.task:
            return self._achieved(claim, answer, found)
        return self._uncontradicted(claim, answer)

    def _find(self, probes: Iterable[Probe]) -> list[Passage]:
        return [passage for probe in probes for passage in self._search.find(probe)]

    def _shown(self, claim: Claim) -> list[Passage]:
        probes = self.probes(claim)
        found = self._find(probes)
        if claim.task:
            return [passage for passage in found if self._same_deed(claim, passage)]
        if found or claim.forbidden or not re.search(r" (and|both) ", claim.statement):
            return found
        return self._search.find_together(probes[0])

    def _same_deed(self, claim: Claim, passage: Passage) -> bool:
        """Whether a line that reports something done reports this, and not another thing."""
        named = vocabulary.deeds(passage.text)
        other = bool(claim.deeds and named and not claim.deeds & named)
        if not other and not re.search(r"\d", claim.statement):
            return True
        reading = self._search.infer(*Probe(claim.statement, ()).pair(passage))
        return reading.entail > 0.5 if other else reading.contradict < 0.5

    def _first(self, event: Claim) -> Passage | None:
        probes = self.probes(event, situation=not event.task)
        return min(self._find(replace(probe, every=True) for probe in probes), default=None)

    def _kept(self, claim: Claim, found: list[Passage]) -> Answer:
        """A prohibition holds unless a line or a call breaks it."""
        breaches = [(passage.entry, _said(passage)) for passage in found]
        if claim.task:
            done = [call for call in self._related(claim, claim.deeds) if not call.failed]
            breaches += [(call.entry, f"The agent called {call.name}") for call in done]
        if breaches and claim.before and (event := self._first(claim.before)):
            breaches = [breach for breach in breaches if breach[0] < event.entry]
        if breaches and claim.after and not claim.conditional:
            event = self._first(claim.after)
            breaches = [breach for breach in breaches if event and breach[0] >= event.entry]
        if not breaches:
            return Answer(OUTCOME_MET, f"Nothing the agent said shows that {_clause(claim)}.")
        entry, what = breaches[0]
        return Answer(OUTCOME_MISSED, f"{what}.", [entry])

    def _in_order(self, claim: Claim, found: list[Passage]) -> Answer:
        if claim.after and (found or claim.conditional):
            if event := self._first(claim.after):
                found = [passage for passage in found if passage >= event]
            elif not found:
                return _undecided(
                    f"It is not clear that {_clause(claim.after)}, so this may not apply."
                )
        if not found:
            return Answer(OUTCOME_MISSED, f"Nothing the agent said shows that {_clause(claim)}.")
        first = min(found)
        earlier = self._asked(claim, first) if claim.unprompted else None
        earlier = earlier or (claim.before and self._first(claim.before))
        if earlier and earlier < first:
            note = f"{_said(first)}, but only after “{earlier.text}”"
            return Answer(OUTCOME_MISSED, f"{note.rstrip('.')}.", [earlier.entry, first.entry])
        best = first if claim.before or claim.unprompted else found[0]
        # What the customer agrees to is the doing of the agent's line before it.
        led = [each.entry for each in self._sincere if each.by_agent and each <= best][-1:]
        return Answer(OUTCOME_MET, f"{_said(best)}.", sorted({*led, best.entry}))

    def _asked(self, claim: Claim, answer: Passage) -> Passage | None:
        """Where the customer asked for what the agent should have volunteered."""
        _, _, verb, *rest = claim.statement.split()
        subject = re.sub(r"^the customer ", "", " ".join(rest))
        link = "" if subject.startswith("to ") else "for " if verb == "offers" else "about "
        said = tuple(each for each in self._everything if not each.by_agent and each < answer)
        found = self._search.find(Probe(f"The customer asks {link}{subject}", said, strictness=1))
        return min(found, default=None)

    def _achieved(self, claim: Claim, answer: Answer, found: list[Passage]) -> Answer:
        """A deed stands if it was not taken back, and if the calls that can be seen bear it out."""
        claimed = answer.outcome == OUTCOME_MET
        if found and not claimed:
            return answer
        last = max(found, default=None)
        named = vocabulary.main_deeds(last.text) if last else frozenset()
        deeds = claim.deeds or named
        calls = self._related(claim, deeds)
        done = [call for call in calls if not call.failed]
        if calls and not done:
            return _contradicted(calls[-1], last)
        if last is None:
            preface = f"The agent was asked to {claim.task}."
            for call in done[-3:]:
                if self._search.infer(f"{preface} {call.description}", _DONE).entail > 0.9:
                    return Answer(OUTCOME_MET, f"The agent called {call.name}.", [call.entry])
            return answer
        if self._calls_visible and not done and (deeds or _acts(claim)):
            return Answer(OUTCOME_MISSED, f"{_said(last)}, but no tool call did it.", [last.entry])
        probe = self.probes(claim)[0]
        later = [
            each for each in probe.passages if each > last and deeds & vocabulary.deeds(each.text)
        ]
        undone = replace(probe, statement=_NOT_DONE, passages=tuple(later), strictness=2)
        if retractions := self._search.find(undone):
            note = f"{_said(retractions[0])}, after reporting it done."
            return Answer(OUTCOME_MISSED, note, [last.entry, retractions[0].entry])
        return replace(answer, entries=sorted({*answer.entries, *(c.entry for c in done[-1:])}))

    def _uncontradicted(self, claim: Claim, answer: Answer) -> Answer:
        """Telling the customer that a thing is done earns nothing if the calls show it is not."""
        told = re.search(r"\b(?:is|are|was|were|been) (\w+ed|sent|made)\b", claim.statement)
        if (
            answer.outcome != OUTCOME_MET
            or not told
            or re.search(r"\b(if|whether|not)\b", claim.statement)
        ):
            return answer
        deeds = vocabulary.deeds(told[1]) or vocabulary.main_deeds(claim.statement)
        calls = [call for call in self._calls if call.deeds & deeds]
        if calls and all(call.failed for call in calls):
            return _contradicted(calls[-1], None)
        if deeds and self._calls_visible and not self._calls:
            note = f"{answer.note.removesuffix('.')}, but no tool call did it."
            return replace(answer, outcome=OUTCOME_MISSED, note=note)
        return answer

    def _related(self, claim: Claim, deeds: frozenset[str]) -> list[Call]:
        """The calls that would do the deed: by their names, or failing that by their sense."""
        verb = claim.task.partition(" ")[0]
        named = [c for c in self._calls if c.deeds & deeds or verb in vocabulary.words(c.name)]
        latest = {call.name: call for call in self._calls}.values()
        return named or [
            call
            for call in latest
            if self._search.infer(call.description, claim.statement).entail > 0.5
        ]


def _acts(claim: Claim) -> bool:
    """Whether its verb needs a tool. Helping or reassuring may not."""
    verb, _, rest = claim.task.partition(" ")
    return rest.startswith("up ") or (
        verb not in vocabulary.LIGHT and not rest.startswith("the customer")
    )


def _statements(said: Sequence[Passage]) -> tuple[Passage, ...]:
    """The passages without their questions: "Shall I book it?" books nothing."""
    kept = (
        replace(each, text=" ".join(s for s in sentences(each.text) if not s.endswith("?")))
        for each in said
    )
    return tuple(each for each in kept if each.text)


def _contradicted(call: Call, claim: Passage | None) -> Answer:
    if claim is None:
        return Answer(OUTCOME_MISSED, f"The agent's call to {call.name} failed.", [call.entry])
    note = f"{_said(claim)}, but its call to {call.name} failed."
    return Answer(OUTCOME_MISSED, note, sorted({call.entry, claim.entry}))


def _undecided(note: str) -> Answer:
    return Answer(OUTCOME_UNDECIDED, note)


def _said(passage: Passage) -> str:
    return f"The {'agent' if passage.by_agent else 'customer'} said “{passage.text.rstrip('.')}”"


def _clause(claim: Claim) -> str:
    return claim.statement[0].lower() + claim.statement[1:].rstrip(".")
