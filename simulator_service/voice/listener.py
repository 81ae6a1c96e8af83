"""The customer's ears in a live call: when the agent speaks, when it is done, and what it said."""

import asyncio
from collections.abc import Callable

from simulator_service.conversation import AgentFailed
from simulator_service.voice.audio import loudness
from simulator_service.voice.detection import Detector
from simulator_service.voice.recognition import MURMUR, Transcriber
from simulator_service.voice.settings import VoiceSettings
from simulator_service.voice.timeline import Span, Timeline, timed_entry, turns
from simulator_service.voice.wire import Wire
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

PATIENT = 3
"""In pauses: how long to wait for more when there is reason to expect it, or no later chance."""
_LISTEN_EVERY = 0.04


class Listener:
    def __init__(
        self,
        wire: Wire,
        timeline: Timeline,
        detector: Detector,
        transcriber: Transcriber,
        settings: VoiceSettings,
    ) -> None:
        self.heard_hang_up = False
        self._wire = wire
        self._timeline = timeline
        self._detector = detector
        self._transcriber = transcriber
        self._settings = settings
        self._spans_written = 0
        self._heard_until = 0.0

    @property
    def speech(self) -> list[Span]:
        """The agent's so far, with any that is under way."""
        speaking = self._detector.speaking
        return [*self._detector.speech, *([speaking] if speaking else [])]

    @property
    def position(self) -> float:
        return self._detector.position

    def is_in_full_flow(self) -> bool:
        return bool(self._detector.speaking) and self._wire.agent.is_audible(self._wire.now - 0.02)

    def is_quiet(self, pauses: float = 1) -> bool:
        waited = self._detector.quiet_for / self._settings.voice_pause_seconds
        if pauses <= waited < PATIENT:
            return not self._wire.agent.is_audible(self._heard_until)
        return waited >= pauses

    async def until(self, condition: Callable[[], bool]) -> None:
        """Follow the agent's audio until the condition holds, or it has hung up."""
        while not self.heard_hang_up:
            self._wire.check()
            if (hung_up_at := self._wire.hung_up_at) is not None:
                await self._hear_last_words(hung_up_at)
                return
            await self._detect(self._wire.settled)
            self._check_length()
            if condition():
                return
            await asyncio.sleep(_LISTEN_EVERY)

    async def hear_out(self, pauses: float = 1) -> None:
        await self.until(lambda: self.is_quiet(pauses))

    async def write_down(self) -> list[Entry]:
        """What the agent has said since this was last asked."""
        speech = self._detector.speech[self._spans_written :]
        self._spans_written += len(speech)
        lines, entries = list(self._timeline.lines), []
        for turn in turns(speech, lines):
            whole = Span(turn[0].start, turn[-1].end)
            may_miss = MURMUR if any(map(whole.shared, lines)) else 0
            words = await self._transcriber.words(self._wire.agent, turn, may_miss)
            self._timeline.heard[whole] = words
            entries.append(timed_entry(ROLE_AGENT, words, turn))
        return entries

    async def _detect(self, until: float) -> None:
        track = self._wire.agent
        track.fill(until)
        sound, self._heard_until = track.between(self._heard_until, until), until
        # Not the models' thread, where it would wait behind other calls' recognition.
        await asyncio.to_thread(self._detector.feed, sound)

    async def _hear_last_words(self, hung_up_at: float) -> None:
        track, sent_until = self._wire.agent, self._wire.sent_until
        last, before = (loudness(track.between(sent_until - s, sent_until)) for s in (0.02, 2))
        # A word that is finished dies away.
        broke_off = last > before / 4
        await self._detect(max(sent_until, hung_up_at) + 1)
        stopped = max((span.end for span in self.speech), default=-1)
        if stopped > hung_up_at + 0.5 or (broke_off and stopped > sent_until - 0.05):
            raise AgentFailed("The agent closed the socket in the middle of its own line.")
        self.heard_hang_up = True

    def _check_length(self) -> None:
        longest = self._settings.voice_turn_seconds
        since = Span(self._wire.customer.end, self._heard_until)
        if sum(map(since.shared, self.speech)) > longest:
            raise AgentFailed(f"The agent spoke for over {longest:g} s without giving way.")
