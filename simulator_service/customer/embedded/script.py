"""The conversation as a play script, which a small chat model continues well."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from service_kit.embedded.text import one_line
from service_kit.masking import mask
from simulator_service.customer.embedded.stance import Move, Stance, is_narrated
from sparring.contract.to_json import enum_name
from sparring.v1.scenario_pb2 import CHANNEL_EMAIL, CHANNEL_VOICE, Mood, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

_SETTINGS = {CHANNEL_VOICE: "A phone call", CHANNEL_EMAIL: "An email exchange"}
_COLON = re.compile(r":(?!\d)")


@dataclass(frozen=True, slots=True)
class Cue:
    direction: str
    starts: Sequence[str]
    """First words for the model to go on from. They steer it far better than the direction does."""


CUES = {
    Move.OPEN: Cue("explaining the problem", ("Hi, I'm getting in touch because",)),
    Move.CHASE: Cue("still waiting for an answer", ("Hello? I", "Are you there? I")),
    Move.DISCLOSE: Cue("impatient", ("I just want",)),
    Move.ANSWER: Cue("answering the question", ("",)),
    Move.CONSENT: Cue("agreeing", ("Yes, please", "Yes, that", "Yes, I")),
    Move.WAIT: Cue("waiting for it to be done", ("Okay. Tell me when", "Good. Let me know once")),
    Move.GO_ALONG: Cue("still needing help", ("Okay, but I", "All right. So", "Okay. Can you")),
    Move.PUSH: Cue(
        "insisting",
        ("That's not good enough. I", "That doesn't help me. I", "No. I want", "Look, I need"),
    ),
    Move.HOLD_OUT: Cue("not yet convinced", ()),
    Move.THANK: Cue(
        "relieved, saying goodbye", ("Thank you, I really", "Great, thanks for", "Thanks, that's")
    ),
    Move.ACCEPT: Cue(
        "accepting it, saying goodbye", ("Fine. I suppose that", "All right. I guess that")
    ),
    Move.GIVE_UP: Cue("giving up and leaving", ("Forget it. I'm", "I've had enough. I'm going")),
}


def first_name(scenario: Scenario) -> str:
    return next(iter(_inline(scenario.persona.name).split()), "Customer")


def write_script(scenario: Scenario, spoken: Sequence[Entry], stance: Stance) -> str:
    """All that comes before the customer's next words. It holds no hidden fact."""
    name = first_name(scenario)
    setting = _SETTINGS.get(scenario.channel, "A support chat")
    about = [
        f"{setting} between a company's agent and a customer, {scenario.persona.name}.",
        scenario.persona.background,
        scenario.situation,
        *(objection for objection in scenario.objections if is_narrated(scenario, objection)),
        # A small model blurts out whatever it holds, so it holds this only when it is asked.
        scenario.hidden_context if stance.move is Move.ANSWER else "",
    ]
    lines = [
        f"{'Agent' if entry.role == ROLE_AGENT else name}: {_inline(entry.content)}"
        for entry in spoken
    ]
    cue = f"{name} ({enum_name(Mood, stance.mood)}, {CUES[stance.move].direction}):"
    return "\n".join([_inline(mask(" ".join(about))), "", *lines, cue])


def _inline(text: str) -> str:
    """With no line break and no colon, text cannot pose as another speaker's line."""
    return _COLON.sub(" -", one_line(text))
