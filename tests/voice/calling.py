"""Sparring's end of a call, with tones for speech."""

from dataclasses import dataclass
from functools import partial

from simulator_service.conversation import Conversation, Line
from simulator_service.voice.call import Call
from simulator_service.voice.settings import VoiceSettings
from sparring.contract.errors import SparringError
from sparring.v1 import conversation_pb2 as stops
from sparring.v1.agent_pb2 import AUDIO_DIALECT_PCM, AUDIO_DIALECT_TWILIO, AgentSpec, AudioSocket
from sparring.v1.scenario_pb2 import Scenario
from tests.voice.clock import on_virtual_time
from tests.voice.peer import Peer
from tests.voice.tones import ToneVoice, tone_ears

ONE_LINE = [Line("Refund me", stops.STOP_REASON_MAX_TURNS)]
TWO_LINES = [Line("Refund me"), Line("Thank you", stops.STOP_REASON_RESOLVED)]


@dataclass
class Outcome:
    call: Call
    conversation: Conversation
    watched: list
    error: SparringError | None = None
    peer: Peer | None = None

    @property
    def said(self):
        return [entry.content for entry in self.conversation.transcript]


class Lines:
    def __init__(self, lines):
        self._lines = iter(lines)

    async def speak(self, transcript):
        return next(self._lines)


async def dial(address, lines=ONE_LINE, twilio=False, rate=None, opens=False, interruptions=()):
    socket = AudioSocket(
        url=f"ws://{address}/?token=hush",
        headers={"Authorization": "Bearer own"},
        dialect=AUDIO_DIALECT_TWILIO if twilio else AUDIO_DIALECT_PCM,
        sample_rate=rate,
    )
    spec, scenario = AgentSpec(socket=socket), Scenario(interruptions=interruptions)
    call = Call(spec, scenario, VoiceSettings(), ToneVoice(), *tone_ears())
    outcome = Outcome(call, Conversation(), [])

    async def watch(entry):
        outcome.watched.append(outcome.said)

    try:
        await call.play(outcome.conversation, Lines(lines), opens, watch)
    except SparringError as error:
        outcome.error = error
    return outcome


def call(behaves, twilio=False, rate=None, **options):
    """A whole call on the virtual clock, to an agent that does as `behaves(peer)` says."""
    peer = Peer(behaves, twilio, 8000 if twilio else rate or 16_000)
    caller = partial(dial, "localhost", twilio=twilio, rate=rate, **options)
    outcome = on_virtual_time(peer.take_call, caller)
    outcome.peer = peer
    return outcome
