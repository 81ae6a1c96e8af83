"""Hidden facts are kept by code, not by the prompt.

A model sees a fact's topic and may name it. Code then inserts the wording.
"""

from collections.abc import Iterable, Sequence

from service_kit.facts import revealed_at
from service_kit.masking import mask_transcript
from sparring.v1.scenario_pb2 import DIFFICULTY_EASY, DIFFICULTY_HARD, HiddenFact, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

_PER_TURN = {DIFFICULTY_EASY: 3, DIFFICULTY_HARD: 1}
_PER_MEDIUM_TURN = 2


def spoken(transcript: Sequence[Entry]) -> list[Entry]:
    """What the customer's model may see: words alone, with secrets masked."""
    words = [Entry(role=entry.role, content=entry.content) for entry in transcript if entry.content]
    return mask_transcript(words)


def unrevealed(scenario: Scenario, transcript: Sequence[Entry]) -> list[HiddenFact]:
    return [fact for fact in scenario.hidden_facts if not revealed_at(fact.wording, transcript)]


def reveal(scenario: Scenario, transcript: Sequence[Entry], asked_for: Iterable[str]) -> str:
    """The words that give away the facts with these ids, as far as the difficulty allows.

    Only an agent's message can draw a fact out. One that is already out may be said again.
    """
    if not transcript or transcript[-1].role != ROLE_AGENT:
        return ""
    facts = {fact.id: fact for fact in scenario.hidden_facts}
    named = [facts[name] for name in dict.fromkeys(asked_for) if name in facts]
    new = [fact for fact in named if not revealed_at(fact.wording, transcript)]
    withheld = new[_PER_TURN.get(scenario.difficulty, _PER_MEDIUM_TURN) :]
    return " ".join(fact.wording.strip() for fact in named if fact not in withheld)
