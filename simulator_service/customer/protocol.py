"""What plays the customer."""

from collections.abc import Sequence
from typing import Protocol

from service_kit.models.prompt import OnText, Unusable
from sparring.v1.practice_service_pb2 import TurnResponse
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry


class BrokeCharacter(Unusable):
    """The model spoke as itself, as a narrator or as the agent."""


class Improviser(Protocol):
    """A model that makes up the customer's next turn."""

    @property
    def model(self) -> str: ...

    async def improvise(
        self, scenario: Scenario, transcript: Sequence[Entry], on_text: OnText | None = None
    ) -> TurnResponse:
        """Return the turn, or raise `ModelFailed`.

        `on_text` is called on the event loop with pieces that add up to the turn's message.
        A model is shown only `spoken(transcript)`, and no wording of an unrevealed fact.
        """
