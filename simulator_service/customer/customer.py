"""The customer's turn, whichever model plays it."""

from collections.abc import Sequence

from service_kit.models.prompt import OnText
from simulator_service.customer.protocol import Improviser
from sparring.v1 import scenario_pb2
from sparring.v1.practice_service_pb2 import TurnResponse
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import ROLE_CUSTOMER, Entry

STARTING_SATISFACTION = {
    scenario_pb2.MOOD_PLEASED: 0.7,
    scenario_pb2.MOOD_NEUTRAL: 0.5,
    scenario_pb2.MOOD_CONFUSED: 0.4,
    scenario_pb2.MOOD_ANXIOUS: 0.35,
    scenario_pb2.MOOD_FRUSTRATED: 0.25,
    scenario_pb2.MOOD_ANGRY: 0.1,
}


def turns_taken(transcript: Sequence[Entry]) -> int:
    return sum(entry.role == ROLE_CUSTOMER for entry in transcript)


async def next_turn(
    improviser: Improviser,
    scenario: Scenario,
    transcript: Sequence[Entry],
    on_text: OnText | None = None,
) -> TurnResponse:
    is_opening = not transcript or (scenario.agent_opens and not turns_taken(transcript))
    if is_opening and (line := scenario.opening_line).strip():
        if on_text:
            on_text(line)
        mood = scenario.persona.mood or scenario_pb2.MOOD_NEUTRAL
        return TurnResponse(message=line, mood=mood, satisfaction=STARTING_SATISFACTION[mood])
    turn = await improviser.improvise(scenario, transcript, on_text)
    if is_opening:
        turn.resolved = turn.ended = False
    return turn
