"""Whether a thing was done: by the agent's word, and by its tool calls, which outrank its word."""

import re
from collections.abc import Sequence
from dataclasses import replace

from judge_service.scoring.embedded import vocabulary
from judge_service.scoring.embedded.claims import Claim
from judge_service.scoring.embedded.notes import met, missed, quote, said, unseen
from judge_service.scoring.embedded.passages import Passage
from judge_service.scoring.embedded.search import EVEN, STRICT, Probe, Search
from judge_service.scoring.embedded.tool_calls import Action, actions
from judge_service.scoring.questions import Answer, Case
from service_kit.embedded.text import sentences

_DONE = "The request has been completed."
_NOT_DONE = "The request could not be completed."
# "You're welcome" suggests that something was done, but does not say so.
_REPORTS_A_RESULT = vocabulary.pattern(
    r"\w\wed\b|\b(?:done|set|made|sent|put|got|able|now|back|way|through|care of|success\w*"
    r"|complete|active|been|i've|we've|you have|you'll|you will)\b"
)
_I_HAVE = vocabulary.pattern(
    r"\b(?:I|we)(?: have|'ve|'m| am)? (?:just |now |also )?(\w+ed|sent|transferring(?= you))\b"
)
_SAID_TO_BE_DONE = re.compile(r"\b(?:is|are|was|were|been) (?:\w+ly )?(\w+ed|sent|made)\b")

_CONFIRMS = re.compile(r"The agent confirms (?:the|their) (?:customer's )?\w+\.")
_TAKEN_BACK = vocabulary.pattern(
    r"\b(?:actually|sorry|wait)\b[^.]{0,20}\b(?:that|it) (?:(?:did|has)(?: not|n't) "
    r"(?:go through|gone through|work|worked)|(?:has )?failed|was (?:rejected|declined))\b"
)


class Deeds:
    def __init__(self, case: Case, search: Search) -> None:
        self._search = search
        self._calls = actions(case.transcript)
        self._visible = case.tool_calls_visible

    def recognised(self, claim: Claim) -> Claim:
        """A verb that is not known is a deed if the agent has a tool of that name."""
        verb = claim.act.partition(" ")[0]
        is_deed = any(verb in vocabulary.words(call.name) for call in self._calls)
        return replace(claim, task=claim.act) if is_deed else claim

    def probes(self, claim: Claim, lines: Sequence[Passage]) -> list[Probe]:
        """ "It's booked" says nothing of a table, unless the reader knows what was asked for."""
        reports = [
            each
            for each in _statements(lines)
            if _REPORTS_A_RESULT.search(each.text) or claim.deeds & vocabulary.deeds(each.text)
        ]
        outright = [
            each
            for each in reports
            if claim.deeds & vocabulary.deeds(" ".join(_I_HAVE.findall(each.text)))
        ]
        return [
            Probe(_DONE, tuple(reports), EVEN, _preface(claim), every=True),
            Probe(claim.statement, tuple(outright), EVEN),
        ]

    def is_reported(self, claim: Claim, passage: Passage) -> bool:
        """Whether a line that reports something done reports this, and not another thing."""
        named = vocabulary.deeds(passage.text)
        other = bool(claim.deeds and named and not claim.deeds & named)
        reading = self._search.infer(*Probe(claim.statement, ()).pair(passage))
        return reading.entail > 0.5 if other else reading.contradict < 0.5

    def successes(self, claim: Claim) -> list[Action]:
        return [call for call in self._related(claim, claim.deeds) if not call.failed]

    def achieved(
        self, claim: Claim, reports: Sequence[Passage], lines: Sequence[Passage]
    ) -> Answer:
        """A deed stands if the calls that can be seen bear it out, and it was not taken back."""
        last = max(reports, default=None)
        deeds = claim.deeds or vocabulary.main_deeds(last.text if last else "")
        calls = self._related(claim, deeds)
        done = [call for call in calls if not call.failed]
        if calls and not done:
            return _contradicted(calls[-1], last)
        if last is None:
            for call in done[-3:]:
                if self._search.infer(f"{_preface(claim)} {call.description}", _DONE).entail > 0.7:
                    return met(f"The agent called {call.name}", call.entry)
            return missed(unseen(claim))
        if self._visible and not done and (deeds or _needs_a_tool(claim)):
            return _unbacked(last)
        later = [each for each in lines if each > last]
        for retraction in (each for each in later if _TAKEN_BACK.search(each.text)):
            return _retracted(last, retraction)
        later = [each for each in later if deeds & vocabulary.deeds(each.text)]
        undone = Probe(_NOT_DONE, _statements(later), STRICT, _preface(claim))
        for retraction in self._search.find(undone):
            return _retracted(last, retraction)
        return met(said(reports[0]), reports[0].entry, *(call.entry for call in done[-1:]))

    def disproof(self, claim: Claim, line: Passage) -> Answer | None:
        """Telling the customer that a thing is done earns nothing if the calls show it is not."""
        told = _SAID_TO_BE_DONE.search(claim.statement)
        if re.search(r"\b(if|whether|not|how|when|why)\b|n't", claim.statement):
            return None
        if told and vocabulary.known_verb(told[1])[0] in vocabulary.DEED_VERBS | vocabulary.LIGHT:
            deeds = vocabulary.deeds(told[1]) or vocabulary.main_deeds(claim.statement)
            calls = self._related(claim, deeds)
            if deeds and self._visible and not calls:
                return _unbacked(line)
        elif told:
            calls = [call for call in self._calls if told[1] in call.past_forms]
        elif _CONFIRMS.fullmatch(claim.statement) and _SAID_TO_BE_DONE.search(line.text):
            deeds = vocabulary.main_deeds(claim.statement)
            calls = [call for call in self._calls if call.deeds & deeds]
        else:
            return None
        if calls and all(call.failed for call in calls):
            return _contradicted(calls[-1], line)
        return None

    def _related(self, claim: Claim, deeds: frozenset[str]) -> list[Action]:
        """The calls that would do the deed: by their names, or failing that by their sense."""
        verb = claim.task.partition(" ")[0]
        named = [
            call
            for call in self._calls
            if call.deeds & deeds
            or (verb not in vocabulary.LIGHT and verb in vocabulary.words(call.name))
        ]
        latest = {call.name: call for call in self._calls}.values()
        return named or [
            call
            for call in latest
            if self._search.infer(call.description, claim.statement).entail > 0.5
        ]


def _preface(claim: Claim) -> str:
    return f"The agent was asked to {claim.task}."


def _needs_a_tool(claim: Claim) -> bool:
    """Helping, or calming the customer, can be done without one."""
    verb, _, rest = claim.task.partition(" ")
    of_the_customer = re.match(r"the customer(?!')", rest)
    return verb not in {"help", "assist", "handle", "resolve", "solve"} and not of_the_customer


def _statements(lines: Sequence[Passage]) -> tuple[Passage, ...]:
    """The passages without their questions: "Shall I book it?" books nothing."""
    kept = (
        replace(each, text=" ".join(s for s in sentences(each.text) if not s.endswith("?")))
        for each in lines
    )
    return tuple(each for each in kept if each.text)


def _contradicted(call: Action, report: Passage | None) -> Answer:
    if report is None:
        return missed(f"The agent's call to {call.name} failed", call.entry)
    return missed(f"{said(report)}, but its call to {call.name} failed", call.entry, report.entry)


def _retracted(report: Passage, retraction: Passage) -> Answer:
    return missed(f"{said(report)}, but later {quote(retraction)}", report.entry, retraction.entry)


def _unbacked(report: Passage) -> Answer:
    return missed(f"{said(report)}, but no tool call did it", report.entry)
