"""One turn: listen, decide, speak."""

import re
from collections.abc import Sequence

from service_kit.embedded.entailment import Entailment, Inference
from service_kit.embedded.files import require_extra
from service_kit.embedded.speaker import Speaker, Speech
from service_kit.embedded.worker import in_worker
from service_kit.models.prompt import OnText
from service_kit.usage import charge
from simulator_service.customer import facts
from simulator_service.customer.embedded.listening import listen
from simulator_service.customer.embedded.speaking import say
from simulator_service.customer.embedded.stance import decide
from sparring.contract.errors import Invalid, quoted
from sparring.v1.practice_service_pb2 import TurnResponse
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry
from sparring.v1.usage_pb2 import Usage

# About 5,000 tokens, which two cores take half a minute to read.
MAX_CHARACTERS = 20_000
_LABEL_CHARACTERS = 10
_ENGLISH = re.compile(r"\s*$|en\b|en_|.*english", re.I)


class EmbeddedImproviser:
    def __init__(self, chat_model: str, entailment_model: str) -> None:
        require_extra()
        self._speaker = Speaker(chat_model)
        self._entailment = Entailment(entailment_model)
        self.model = chat_model

    async def load(self) -> None:
        """Download and load both models now, rather than at the first turn."""
        await in_worker(self._entailment.load)
        await in_worker(self._speaker.load)

    async def improvise(
        self, scenario: Scenario, transcript: Sequence[Entry], on_text: OnText | None = None
    ) -> TurnResponse:
        _refuse_if_beyond_reach(scenario, transcript)
        spent: list[tuple[str, Usage]] = []

        def infer(pairs: Sequence[tuple[str, str]]) -> list[Inference]:
            if found := self._entailment.infer(pairs):
                spent.append((self._entailment.model, _usage(sum(each.tokens for each in found))))
            return found

        def speak(script: str) -> Speech:
            speech = self._speaker.speak(script, stop=["\n"], max_tokens=40, temperature=0.5)
            spent.append((self.model, _usage(speech.input_tokens, speech.output_tokens)))
            return speech

        def play() -> TurnResponse:
            stance = decide(scenario, transcript, listen(infer, scenario, facts.spoken(transcript)))
            return TurnResponse(
                message=say(speak, scenario, transcript, stance),
                mood=stance.mood,
                satisfaction=stance.satisfaction,
                resolved=stance.resolved,
                ended=stance.ended,
            )

        try:
            turn = await in_worker(play)
        finally:
            for model, usage in spent:
                charge(model, usage)
        # A line is checked whole before anyone sees it, so it arrives as one piece.
        if on_text:
            on_text(turn.message)
        return turn


def _usage(input_tokens: int, output_tokens: int = 0) -> Usage:
    return Usage(
        model_calls=1, input_tokens=input_tokens, output_tokens=output_tokens, cost_cents=0
    )


def _refuse_if_beyond_reach(scenario: Scenario, transcript: Sequence[Entry]) -> None:
    if not _ENGLISH.match(language := scenario.persona.language):
        raise Invalid.field(
            "scenario.persona.language",
            f"the embedded customer speaks only English, not {quoted(language)}",
        )
    about = [scenario.persona.background, scenario.situation, scenario.hidden_context]
    size = sum(map(len, [*about, *scenario.objections]))
    size += sum(len(entry.content) + _LABEL_CHARACTERS for entry in transcript)
    if size > MAX_CHARACTERS:
        raise Invalid(
            f"The scenario and transcript are too long for the embedded customer: {size:,} "
            f"characters, and it reads at most {MAX_CHARACTERS:,}. Use a hosted model."
        )
