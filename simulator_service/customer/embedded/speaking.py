"""Getting a usable line out of a small chat model: sample, check, and try again."""

import random
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle, islice, takewhile

from service_kit.embedded.speaker import Speech
from service_kit.embedded.text import sentences
from simulator_service.customer import facts
from simulator_service.customer.character import broke_character
from simulator_service.customer.customer import turns_taken
from simulator_service.customer.embedded.script import CUES, first_name, write_script
from simulator_service.customer.embedded.stance import Move, Stance
from simulator_service.customer.protocol import BrokeCharacter
from sparring.v1.scenario_pb2 import CHANNEL_EMAIL, Scenario
from sparring.v1.transcript_pb2 import Entry

Speak = Callable[[str], Speech]

ATTEMPTS = 4
_NUMBER = re.compile(r"\d+")
_FAREWELL = re.compile(r"\b(?:thanks?|bye|goodbye|have a (?:good|nice|great))\b", re.I)
_NOT_SPEECH = re.compile(r"[()\[\]{}<>*]|:(?!\d)")
# A way to answer without making anything up.
_LAST_RESORT = "I'm not sure. I just"


def say(speak: Speak, scenario: Scenario, transcript: Sequence[Entry], stance: Stance) -> str:
    """The whole message: the facts that come out, the model's own words, and an objection."""
    own_words = ""
    if stance.move not in (Move.DISCLOSE, Move.HOLD_OUT):
        own_words = _improvise(speak, scenario, transcript, stance)
    elif stance.disclosure and turns_taken(transcript) == 1:
        # The model is not shown the question, or it would make up an answer of its own.
        with suppress(BrokeCharacter):
            own_words = _improvise(speak, scenario, transcript[:-1], stance)
    message = " ".join(filter(None, (stance.disclosure, own_words, stance.objection)))
    return f"{message}\n\n{first_name(scenario)}" if scenario.channel == CHANNEL_EMAIL else message


def _improvise(
    speak: Speak, scenario: Scenario, transcript: Sequence[Entry], stance: Stance
) -> str:
    spoken = facts.spoken(transcript)
    script = write_script(scenario, spoken, stance)
    already_said = {each.lower() for entry in spoken for each in sentences(entry.content)}
    # While a fact is hidden, a new number may be a made-up value for it.
    may_invent = stance.move is Move.ANSWER and not facts.unrevealed(scenario, transcript)
    known_numbers = set(_NUMBER.findall(script))

    def fits(sentence: str) -> bool:
        return not (
            _NOT_SPEECH.search(sentence)
            or (len(sentence.split()) > 3 and sentence.lower() in already_said)
            or (not may_invent and set(_NUMBER.findall(sentence)) - known_numbers)
            or (not stance.resolved and _FAREWELL.search(sentence))
        )

    for start in _starts(stance.move, script):
        speech = speak(f"{script} {start}".rstrip())
        line = start + speech.text
        whole = sentences(line) if speech.finished else sentences(line)[:-1]
        given = len(sentences(start)[:-1])
        most = given + (1 if stance.disclosure or stance.objection else 2)
        kept = list(takewhile(fits, whole[given:most]))
        if (reason := broke_character(line)) is None and kept:
            return " ".join([*whole[:given], *kept])
    raise BrokeCharacter(
        f"The embedded customer left character {ATTEMPTS} times ({reason or 'no usable line'})."
    )


def _starts(move: Move, script: str) -> list[str]:
    """One for each attempt, the fresh ones first."""
    starts = random.Random(script).sample(CUES[move].starts, len(CUES[move].starts))
    starts.sort(key=lambda start: start.lower().partition(".")[0] in script.lower())
    attempts = list(islice(cycle(starts), ATTEMPTS))
    return [*attempts[:-1], _LAST_RESORT] if move is Move.ANSWER else attempts
