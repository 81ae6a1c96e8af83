"""A language model as the customer: one call a turn."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import jiter
from pydantic import Field

from service_kit.masking import mask
from service_kit.models.model import Model
from service_kit.models.prompt import Message, OnText, Prompt, Reply, Unusable, as_data
from service_kit.models.structured import Shape, schema_of
from service_kit.settings import Effort
from simulator_service.customer import facts
from simulator_service.customer.character import broke_character
from simulator_service.customer.protocol import BrokeCharacter
from sparring.contract.to_json import enum_name
from sparring.v1 import scenario_pb2
from sparring.v1.practice_service_pb2 import TurnResponse
from sparring.v1.scenario_pb2 import Channel, Difficulty, Mood, Scenario
from sparring.v1.transcript_pb2 import Entry, Role

_INSTRUCTIONS = Path(__file__).with_name("customer_prompt.md").read_text(encoding="utf-8")
_HEADING = "The conversation so far follows. If nothing follows, you speak first."
_MASKED_IN_PLACE = 128 * 1024
_MAX_TOKENS = 1000

Reveal = Callable[[Sequence[str]], str]


class _Turn(Shape):
    """`reveal` comes first, since a fact's wording is streamed before the message."""

    reveal: list[str]
    message: str
    status: Literal["open", "resolved", "gave_up"]


class _TurnWithFeelings(_Turn):
    """They come last, so that asking for them cannot change what the customer says or does."""

    mood: Literal["pleased", "neutral", "confused", "anxious", "frustrated", "angry"]
    satisfaction: float = Field(ge=0, le=1)


class ModelImproviser:
    def __init__(self, model: Model, name: str, effort: Effort, *, feelings: bool) -> None:
        """Mood and satisfaction are a quarter of what the model writes, and so of its time."""
        self._shape = _TurnWithFeelings if feelings else _Turn
        self._model = model
        self._effort: Effort = effort
        self.model = name

    async def improvise(
        self, scenario: Scenario, transcript: Sequence[Entry], on_text: OnText | None = None
    ) -> TurnResponse:
        # Masking a huge transcript would hold up every other call.
        is_huge = sum(len(entry.content) for entry in transcript) > _MASKED_IN_PLACE
        spoken = (
            await asyncio.to_thread(facts.spoken, transcript)
            if is_huge
            else facts.spoken(transcript)
        )
        # Each entry is a part of its own, so that one turn's prompt is a cached prefix of the next.
        entries = [
            as_data({"role": enum_name(Role, entry.role), "text": entry.content})
            for entry in spoken
        ]
        prompt = Prompt(
            model=self.model,
            system=[_INSTRUCTIONS, f"<brief>\n{_brief(scenario)}\n</brief>"],
            messages=[Message("user", [_HEADING, *entries])],
            schema=schema_of(self._shape),
            effort=self._effort,
            think=self._effort != "low",
            max_tokens=_MAX_TOKENS,
            continues=True,
        )
        reveal = partial(facts.reveal, scenario, transcript)
        speech = _Speech(reveal, on_text) if on_text else None
        turn = await self._model.ask(prompt, partial(_read, self._shape, reveal), speech)
        if speech:
            speech.say(turn.message)
        return turn


def _brief(scenario: Scenario) -> str:
    """The customer's side alone: no objective, rubric or policy, and no fact's wording."""
    persona = scenario.persona
    brief = {
        "name": persona.name,
        "mood_at_first": enum_name(Mood, persona.mood or scenario_pb2.MOOD_NEUTRAL),
        "background": mask(persona.background),
        "language": persona.language,
        "channel": enum_name(Channel, scenario.channel or scenario_pb2.CHANNEL_CHAT),
        "difficulty": enum_name(Difficulty, scenario.difficulty or scenario_pb2.DIFFICULTY_MEDIUM),
        "situation": mask(scenario.situation),
        "objections": [mask(objection) for objection in scenario.objections],
        "private": mask(scenario.hidden_context),
        "facts": [
            {
                "id": fact.id,
                "topic": mask(fact.topic),
                "when": mask(fact.reveal_when) or "asked about it",
            }
            for fact in scenario.hidden_facts
        ],
    }
    return as_data({name: value for name, value in brief.items() if value})


def _read(shape: type[_Turn], reveal: Reveal, reply: Reply) -> TurnResponse:
    turn = shape.read(reply)
    if reason := broke_character(turn.message):
        raise BrokeCharacter(f"the customer left character ({reason})")
    if not (message := _joined(reveal(turn.reveal), turn.message)):
        raise Unusable("its message is empty")
    response = TurnResponse(
        message=message, resolved=turn.status == "resolved", ended=turn.status != "open"
    )
    if isinstance(turn, _TurnWithFeelings):
        response.mood = Mood.Value(f"MOOD_{turn.mood.upper()}")
        response.satisfaction = turn.satisfaction
    return response


def _joined(wording: str, message: str) -> str:
    return f"{wording} {message.strip()}".strip()


class _Speech:
    """Passes on the customer's words, and nothing else, from an answer that is still arriving."""

    def __init__(self, reveal: Reveal, on_text: OnText) -> None:
        self._reveal = reveal
        self._on_text = on_text
        self._answer = b""
        self._said = ""

    def hear(self, piece: str) -> None:
        self._answer += piece.encode(errors="replace")
        try:
            so_far = jiter.from_json(self._answer, partial_mode="trailing-strings")
        except ValueError:
            return
        match so_far:
            case {"reveal": list(ids), "message": str(message)} if next(iter(so_far)) == "reveal":
                if not broke_character(message):
                    self.say(_joined(self._reveal([str(each) for each in ids]), message))

    def say(self, message: str) -> None:
        if len(message) > len(self._said):
            self._on_text(message[len(self._said) :])
            self._said = message

    def start_over(self) -> bool:
        self._answer = b""
        return not self._said
