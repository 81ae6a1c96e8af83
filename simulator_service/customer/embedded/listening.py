"""What the customer makes of the agent's last few turns, read by an entailment model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from service_kit.embedded.entailment import Inference
from service_kit.embedded.text import one_line, runs, sentences
from service_kit.masking import mask
from sparring.v1.scenario_pb2 import HiddenFact, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry

Infer = Callable[[Sequence[tuple[str, str]]], list[Inference]]

# Nothing is kept between turns, so each turn remembered is read again, at about a second apiece.
MEMORY = 3

_LIKELY, _SURE = 0.5, 0.8
_PASSAGE_LENGTH = 400

# The model takes "I can refund it" for a refund, so grammar decides what is claimed as done.
_PAST = r"(?:\w+[^e\W]ed|sent|set|put|made|given|gave|taken|took|paid|done|written|gone)"
_DONE = re.compile(
    rf"\b(?:i|we)(?:'ve| have)?(?: (?!will|can)\w+)? {_PAST}\b|\bbeen\b"
    rf"|(?:'s|'re|\b(?:is|are|was|were))(?: \w+)? (?:now|all|{_PAST}|on (?:its|the) way)\b"
    rf"|^(?:\w+ ){{0,2}}{_PAST}\b",
    re.I,
)
_CONDITION = re.compile(r"\b(?:if|once|when|after|until|before|unless|as soon as)\b.*", re.I)
_OFFER = re.compile(
    r"\b(?:shall (?:i|we)|should i|would you like|do you want|want me to|let me(?! know)"
    r"|(?:i|we)(?:'ll| will| can| could|(?:'m| am) going to)"
    r"(?!'t| not| only| see| understand| confirm)"
    r"|(?:can|may) i(?! ask| have| get| take))\b",
    re.I,
)
_WANTS_DETAILS = re.compile(
    r"\b(?:what|which|when|where|who|why|how(?! about| does that))\b[^.?]{0,200}\?"
    r"|\b(?:you|please|kindly) (?:provide|give|tell|share|send|describe|confirm (?:your|the))\b"
    r"|\b(?:can|may|could) i (?:have|get|take)\b",
    re.I,
)
# People leave out the question mark, and also ask by saying what they need.
_ASKING = re.compile(
    r"[^.!]$|\b(?:what|which|when|where|who|why|how|whether|please|need|tell|give|send|provide"
    r"|confirm|know|wonder\w*|(?:can|could|would|do|did|have|are|were) you|(?:can|may|could) i)\b",
    re.I,
)
_REFUSAL = re.compile(r"\b(?:refuses?|declines?|den(?:y|ies)|turns? down|says? no)\b", re.I)
_TELLING = re.compile(r"(?:\w+ ){0,3}(?:explain|tell|inform|answer|advise)s?\b", re.I)


class Tone(Enum):
    WARM = auto()
    """Shows care, or gets it done."""
    STEADY = auto()
    """Gets on with the job."""
    FLAT = auto()
    """Moves nothing forward."""
    COLD = auto()
    """Rude, or will not help."""


class Outcome(Enum):
    OPEN = auto()
    DONE = auto()
    REFUSED = auto()
    """The agent said no, and the scenario calls for that."""


class Offer(Enum):
    """What the agent proposes or promises, but has not done."""

    NONE = auto()
    WANTED = auto()
    SOMETHING_ELSE = auto()


@dataclass(frozen=True, slots=True)
class Reading:
    """One of the agent's turns."""

    tone: Tone
    outcome: Outcome = Outcome.OPEN


@dataclass(frozen=True, slots=True)
class Heard:
    readings: Sequence[Reading] = ()
    """The turns remembered, oldest first."""
    forgotten: int = 0
    """How many turns came before those."""
    facts: Sequence[str] = ()
    """The ids of the hidden facts that the latest turn asks for, the surest first."""
    question: bool = False
    offer: Offer = Offer.NONE


def listen(infer: Infer, scenario: Scenario, spoken: Sequence[Entry]) -> Heard:
    turns = [
        "\n".join(entry.content for entry in entries)
        for role, entries in groupby(spoken, key=lambda entry: entry.role)
        if role == ROLE_AGENT
    ]
    if not turns:
        return Heard()
    request = next((entry.content for entry in spoken if entry.role == ROLE_CUSTOMER), "")
    ear = _Ear(infer, _gist(request), _gist(mask(scenario.objective)))
    readings = [
        ear.read(turns[index], repeated=turns[index] in turns[:index])
        for index in range(len(turns))[-MEMORY:]
    ]
    latest = one_line(turns[-1])
    wants_details = bool(_WANTS_DETAILS.search(latest))
    return Heard(
        readings,
        forgotten=len(turns) - len(readings),
        facts=ear.asked_for(turns[-1], scenario.hidden_facts),
        question=wants_details or "?" in latest,
        offer=Offer.NONE if wants_details else ear.offer(turns[-1]),
    )


@dataclass(frozen=True, slots=True)
class _Ear:
    infer: Infer
    request: str
    objective: str

    def read(self, turn: str, *, repeated: bool) -> Reading:
        outcome = self._outcome(turn)
        if outcome is Outcome.DONE:
            return Reading(Tone.WARM, outcome)
        tone = self._tone(turn)
        if outcome is Outcome.REFUSED and tone is Tone.FLAT:
            tone = Tone.STEADY
        return Reading(Tone.FLAT if repeated and tone is not Tone.COLD else tone, outcome)

    def asked_for(self, turn: str, facts: Sequence[HiddenFact]) -> list[str]:
        asking = "\n".join(filter(_ASKING.search, sentences(turn)))
        odds = {}
        for fact in facts:
            cue = _gist(fact.reveal_when or f"The agent asks about {fact.topic}.")
            # Merely talking about a topic can pass for asking about it.
            [odds[fact.id]] = self._shows(asking if " ask" in f" {cue.lower()}" else turn, cue)
        return sorted((name for name in odds if odds[name] > _SURE), key=lambda name: -odds[name])

    def offer(self, turn: str) -> Offer:
        if not (offers := "\n".join(filter(_OFFER.search, sentences(turn)))):
            return Offer.NONE
        [instead] = self._shows(offers, "The agent offers something else instead.")
        return Offer.SOMETHING_ELSE if instead > 0.2 else Offer.WANTED

    def _outcome(self, turn: str) -> Outcome:
        statements = [each for each in sentences(turn) if not each.endswith("?")]
        claims = "\n".join(each for each in statements if _DONE.search(_CONDITION.sub("", each)))
        solved = "The agent has solved the customer's problem."
        if _REFUSAL.search(self.objective):
            if max(self._shows("\n".join(statements), self.objective)) > _SURE:
                return Outcome.REFUSED
        elif _TELLING.match(self.objective):
            claims = "\n".join(each for each in statements if not _OFFER.search(each))
        done = max(self._shows(claims, self.objective, solved)) > _LIKELY
        return Outcome.DONE if done else Outcome.OPEN

    def _tone(self, turn: str) -> Tone:
        """No one statement is reliable: the model finds many a kind line "rude"."""
        said = f'The agent says to the customer: "{_gist(turn)}"'
        cares, refuses = self.infer(
            [(said, "The agent cares about the customer."), (said, "The agent refuses to help.")]
        )
        willing = refuses.contradict > 0.9
        if cares.entail > _LIKELY:
            return Tone.WARM if willing else Tone.FLAT
        if not willing:
            return Tone.COLD if cares.entail < 0.25 else Tone.FLAT
        rude, helpful = self.infer(
            [(said, "The agent is rude or dismissive."), (said, "The agent is helpful.")]
        )
        if rude.entail > _SURE and cares.entail < 0.15:
            return Tone.COLD
        return Tone.STEADY if "?" in turn or helpful.entail > _LIKELY else Tone.FLAT

    def _shows(self, words: str, *statements: str) -> list[float]:
        """How surely some part of the agent's words implies each statement.

        The customer's request comes first, since the words often say only "it" or "that".
        """
        lead = f'The customer says: "{self.request}" ' if self.request else ""
        premises = [f'{lead}The agent replies: "{passage}"' for passage in _passages(words)]
        found = self.infer([(premise, each) for each in statements for premise in premises])
        odds = iter(inference.entail for inference in found)
        return [max([next(odds) for _ in premises], default=0.0) for _ in statements]


def _passages(text: str) -> list[str]:
    return runs(sentences(text), _PASSAGE_LENGTH)


def _gist(text: str) -> str:
    return next(iter(_passages(text)), "")
