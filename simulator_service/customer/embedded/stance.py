"""The customer's next move and feelings, decided by code from what was heard."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from service_kit.facts import revealed_at
from simulator_service.customer import facts
from simulator_service.customer.customer import STARTING_SATISFACTION, turns_taken
from simulator_service.customer.embedded.listening import MEMORY, Heard, Offer, Outcome, Tone
from sparring.v1 import scenario_pb2 as pb
from sparring.v1.scenario_pb2 import Mood, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

_STEP = {Tone.WARM: 0.15, Tone.STEADY: 0.06, Tone.FLAT: -0.04, Tone.COLD: -0.18}
_WARMING = {pb.DIFFICULTY_EASY: 1.25, pb.DIFFICULTY_HARD: 0.7}
# After this many turns, even a courteous agent who gets nowhere is given up on.
_PATIENCE = 5
_NARRATED = re.compile(
    r"(?:s?he|(?:the )?(?:customer|caller)|(?:will|may|might) (?:ask|say|threaten|demand|push)"
    r"|(?:ask|say|want|think|claim|insist|demand|threaten|complain|mention|object|refuse)s)\b",
    re.I,
)


class Move(Enum):
    OPEN = auto()
    CHASE = auto()
    """The agent has not answered."""
    DISCLOSE = auto()
    ANSWER = auto()
    CONSENT = auto()
    WAIT = auto()
    """The agent has promised, but not yet acted."""
    GO_ALONG = auto()
    PUSH = auto()
    HOLD_OUT = auto()
    """The matter could be settled, but an objection comes first."""
    THANK = auto()
    ACCEPT = auto()
    """Takes no for an answer."""
    GIVE_UP = auto()


@dataclass(frozen=True, slots=True)
class Stance:
    move: Move
    mood: Mood.ValueType
    satisfaction: float
    disclosure: str = ""
    """The wording of the facts that come out."""
    objection: str = ""

    @property
    def resolved(self) -> bool:
        return self.move in (Move.THANK, Move.ACCEPT)

    @property
    def ended(self) -> bool:
        return self.resolved or self.move is Move.GIVE_UP


def decide(scenario: Scenario, transcript: Sequence[Entry], heard: Heard) -> Stance:
    objection = next(
        (
            each.strip()
            for each in scenario.objections
            if not is_narrated(scenario, each) and not revealed_at(each, transcript)
        ),
        "",
    )
    move = _move(scenario, transcript, heard, objecting=bool(objection))
    mood, satisfaction = _feeling(scenario, heard)
    if move is Move.THANK:
        return Stance(move, pb.MOOD_PLEASED, round(0.7 + satisfaction / 3, 2))
    if move is Move.ACCEPT:
        return Stance(move, pb.MOOD_NEUTRAL, min(max(satisfaction, 0.4), 0.6))
    if move is Move.GIVE_UP:
        return Stance(move, mood if mood == pb.MOOD_ANGRY else pb.MOOD_FRUSTRATED, 0.0)
    # A first question is simply answered. Objections come once the conversation is under way.
    early = turns_taken(transcript) < 2 and move in (Move.DISCLOSE, Move.ANSWER)
    if early or move in (Move.OPEN, Move.CHASE):
        objection = ""
    if move is not Move.DISCLOSE:
        return Stance(move, mood, satisfaction, objection=objection)
    # A fact that is already out is said again only when nothing new was asked for.
    named = _newly_asked(scenario, transcript, heard) or heard.facts[:1]
    return Stance(move, mood, satisfaction, facts.reveal(scenario, transcript, named), objection)


def is_narrated(scenario: Scenario, objection: str) -> bool:
    """An objection such as "Asks for a manager" cannot be said word for word."""
    first_word = objection.split()[:1]
    return bool(_NARRATED.match(objection)) or first_word == scenario.persona.name.split()[:1]


def _newly_asked(scenario: Scenario, transcript: Sequence[Entry], heard: Heard) -> list[str]:
    hidden = {fact.id for fact in facts.unrevealed(scenario, transcript)}
    return [name for name in heard.facts if name in hidden]


def _move(scenario: Scenario, transcript: Sequence[Entry], heard: Heard, objecting: bool) -> Move:
    if not turns_taken(transcript):
        return Move.OPEN
    if not heard.readings or transcript[-1].role != ROLE_AGENT:
        return Move.CHASE
    if _newly_asked(scenario, transcript, heard):
        return Move.DISCLOSE
    latest = heard.readings[-1]
    tones = [reading.tone for reading in heard.readings]
    outcomes = {reading.outcome for reading in heard.readings}
    if Outcome.REFUSED in outcomes and objecting:
        return Move.HOLD_OUT
    if Outcome.DONE in outcomes and latest.tone is not Tone.COLD:
        hard = scenario.difficulty == pb.DIFFICULTY_HARD
        if hard and objecting and latest.outcome is Outcome.DONE:
            return Move.HOLD_OUT
        return Move.ACCEPT if Outcome.REFUSED in outcomes else Move.THANK
    # Nobody takes the first no for an answer.
    if any(reading.outcome is Outcome.REFUSED for reading in heard.readings[:-1]):
        return Move.GIVE_UP if tones.count(Tone.COLD) > 1 else Move.ACCEPT
    stuck = len(tones) == MEMORY and set(tones) <= {Tone.FLAT, Tone.COLD}
    if stuck and (tones.count(Tone.COLD) > 1 or turns_taken(transcript) >= _PATIENCE):
        return Move.GIVE_UP
    if heard.offer is not Offer.NONE and objecting:
        return Move.HOLD_OUT
    if heard.offer is Offer.WANTED and latest.tone is not Tone.COLD:
        return Move.CONSENT if heard.question else Move.WAIT
    if heard.question:
        return Move.DISCLOSE if heard.facts else Move.ANSWER
    rebuffed = latest.tone in (Tone.FLAT, Tone.COLD) or latest.outcome is Outcome.REFUSED
    return Move.PUSH if rebuffed else Move.GO_ALONG


def _feeling(scenario: Scenario, heard: Heard) -> tuple[Mood.ValueType, float]:
    at_first = scenario.persona.mood or pb.MOOD_NEUTRAL
    warming = _WARMING.get(scenario.difficulty, 1.0)
    steps = [_STEP[reading.tone] for reading in heard.readings]
    change = sum(step * warming if step > 0 else step for step in steps)
    if steps and min(steps) > 0:
        # Goodwill must not drain away as the turns that earned it are forgotten.
        change += heard.forgotten * _STEP[Tone.WARM] * warming
    satisfaction = round(min(max(STARTING_SATISFACTION[at_first] + change, 0.02), 0.75), 2)
    if change < -0.1 or (steps and steps[-1] == _STEP[Tone.COLD]):
        return (pb.MOOD_ANGRY if satisfaction <= 0.1 else pb.MOOD_FRUSTRATED), satisfaction
    if change > 0.1 and satisfaction >= 0.55:
        return (at_first if at_first == pb.MOOD_PLEASED else pb.MOOD_NEUTRAL), satisfaction
    if at_first == pb.MOOD_ANGRY and satisfaction >= 0.25:
        return pb.MOOD_FRUSTRATED, satisfaction
    return at_first, satisfaction
