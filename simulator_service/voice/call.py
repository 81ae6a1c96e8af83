"""One call in speech. To the conversation loop it is an agent like any other."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence

from yarl import URL

from simulator_service.agents.endpoints import session_headers
from simulator_service.agents.text_agent import DEFAULT_TIMEOUT_SECONDS, Session
from simulator_service.conversation import AgentFailed, Conversation, Customer, OnEntry
from simulator_service.voice.audio import Samples, loudness
from simulator_service.voice.detection import Classifier, Detector
from simulator_service.voice.dialects import dialect_of
from simulator_service.voice.recognition import MURMUR, Transcriber
from simulator_service.voice.settings import VoiceSettings
from simulator_service.voice.synthesis import Voice
from simulator_service.voice.timeline import YIELD_WITHIN, CutIn, Span, Timeline, timed_entry, turns
from simulator_service.voice.wire import Wire
from sparring.contract.errors import SparringError
from sparring.v1 import conversation_pb2 as stops
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.run_pb2 import VoiceTurn
from sparring.v1.scenario_pb2 import Interruption, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

USUAL_INTERRUPTION = "Sorry, hold on a moment, let me stop you there."
_LISTEN_EVERY = 0.04
# In pauses: how long to wait for more when there is reason to expect it, or no later chance.
_PATIENT = 3
_FAREWELLS = (stops.STOP_REASON_RESOLVED, stops.STOP_REASON_GAVE_UP)


class Call:
    tool_calls_visible = False

    def __init__(
        self,
        spec: AgentSpec,
        scenario: Scenario,
        settings: VoiceSettings,
        voice: Voice,
        classify: Classifier,
        transcriber: Transcriber,
    ) -> None:
        session_id = Session(scenario).id
        dialect = dialect_of(spec.socket, session_id)
        self.ended = False
        self._address = URL(spec.socket.url), session_headers(spec.socket.headers, session_id)
        self._patience = spec.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        self._interruptions = {each.turn: each for each in scenario.interruptions}
        self._settings = settings
        self._voice = voice
        self._transcriber = transcriber
        self._detector = Detector(dialect.rate, classify)
        self._timeline = Timeline(speech=self._detector.speech)
        self._wire = Wire(dialect, self._timeline, settings.voice_turn_seconds)
        self._conversation = Conversation(stage=stops.STAGE_AGENT)
        self._turn = self._written = 0
        self._fed = 0.0

    async def play(
        self,
        conversation: Conversation,
        customer: Customer,
        agent_opens: bool,
        on_entry: OnEntry | None = None,
    ) -> None:
        """Like `conversation.play`, but its transcript is what was audible, however it ends."""
        # The loop counts the customer's lines, so it keeps its own, which has no interruptions.
        own = self._conversation

        async def show(entry: Entry) -> None:
            if entry.role == ROLE_AGENT and on_entry:
                conversation.transcript[:] = self._timeline.transcript()
                await on_entry(entry)

        try:
            async with self._wire.connected(*self._address):
                await own.play(customer, self, agent_opens, show)
                await self._hear_out(_PATIENT)
            await self._write_down()
        except SparringError:
            own.stop_reason = stops.STOP_REASON_ERROR
            raise
        finally:
            conversation.transcript[:] = self._timeline.transcript()
            conversation.stage, conversation.stop_reason = own.stage, own.stop_reason

    def voice_turns(self) -> list[VoiceTurn]:
        return self._timeline.voice_turns()

    def wav(self) -> bytes:
        """The customer on the left, the agent on the right. Empty if the call never connected."""
        return self._wire.wav()

    async def respond(self, transcript: Sequence[Entry]) -> AsyncGenerator[Entry]:
        self._turn += 1
        interruption = self._interruptions.get(self._turn)
        # Both are made beforehand, so that no model's speed decides when the customer speaks.
        line = await self._synthesise(transcript[-1].content) if transcript else None
        cut_in = None
        if interruption:
            cut_in = await self._synthesise(interruption.line or USUAL_INTERRUPTION)

        said = Span(0, 0)
        if line is not None:
            await self._hear_out()
            if self.ended and self._detector.speech:
                self._conversation.stop_reason = stops.STOP_REASON_AGENT_ENDED
                for entry in await self._write_down():
                    yield entry
                return
            said = self._say(transcript[-1].content, line)
        await self._await_answer(said, said.end)
        if interruption and cut_in is not None:
            await self._interrupt(interruption, cut_in, said)
        await self._hear_out()
        for entry in await self._write_down():
            yield entry

    async def _synthesise(self, text: str) -> Samples:
        self._conversation.stage = stops.STAGE_CUSTOMER
        sound = await self._voice.say(text, self._wire.customer.rate)
        self._conversation.stage = stops.STAGE_AGENT
        return sound

    def _say(self, text: str, sound: Samples) -> Span:
        span = self._wire.customer.add(sound, self._wire.now)
        self._timeline.lines[span] = text
        return span

    async def _await_answer(self, line: Span, after: float) -> None:
        """Wait for speech past `after`. Failing that, what was said over the line must do."""

        def answered() -> bool:
            return any(span.end > after for span in self._speech())

        await self._listen(lambda: answered() or self._detector.position > after + self._patience)
        if answered() or (self.ended and self._conversation.stop_reason in _FAREWELLS):
            return
        if self.ended:
            raise AgentFailed("The agent closed the socket without answering.")
        if not any(span.start > line.start for span in self._speech()):
            sound = "sound but no speech" if self._wire.agent.is_audible(after) else "no sound"
            raise AgentFailed(f"The agent was silent for {self._patience:g} s: it sent {sound}.")

    async def _interrupt(self, interruption: Interruption, sound: Samples, said: Span) -> None:
        began = min((span.start for span in self._speech() if span.end > said.end), default=0)
        wait = interruption.after_seconds if interruption.HasField("after_seconds") else 1
        due = max(began + wait, said.end)

        def can_cut_in() -> bool:
            return self._wire.now >= due and self._is_in_full_flow()

        await self._listen(lambda: can_cut_in() or self._is_quiet())
        if can_cut_in() and not self.ended:
            line = self._say(interruption.line or USUAL_INTERRUPTION, sound)
            self._timeline.cut_ins.append(CutIn(line, self._wire.sent_until))
            await self._await_answer(line, max(line.end, line.start + YIELD_WITHIN))

    async def _hear_out(self, pauses: float = 1) -> None:
        await self._listen(lambda: self._is_quiet(pauses))

    async def _write_down(self) -> list[Entry]:
        speech = self._detector.speech[self._written :]
        self._written += len(speech)
        lines, entries = list(self._timeline.lines), []
        for turn in turns(speech, lines):
            whole = Span(turn[0].start, turn[-1].end)
            may_miss = MURMUR if any(map(whole.shared, lines)) else 0
            words = await self._transcriber.words(self._wire.agent, turn, may_miss)
            self._timeline.heard[whole] = words
            entries.append(timed_entry(ROLE_AGENT, words, turn))
        return entries

    async def _listen(self, until: Callable[[], bool]) -> None:
        """Follow the agent's audio until the condition holds, or it has hung up."""
        while not self.ended:
            self._wire.check()
            if (hung_up_at := self._wire.hung_up_at) is not None:
                await self._hear_last_words(hung_up_at)
                return
            await self._detect(self._wire.settled)
            self._check_length()
            if until():
                return
            await asyncio.sleep(_LISTEN_EVERY)

    async def _detect(self, until: float) -> None:
        track = self._wire.agent
        track.fill(until)
        sound, self._fed = track.between(self._fed, until), until
        # Not the models' thread, where it would wait behind other calls' recognition.
        await asyncio.to_thread(self._detector.feed, sound)

    async def _hear_last_words(self, hung_up_at: float) -> None:
        track, sent_until = self._wire.agent, self._wire.sent_until
        last, before = (loudness(track.between(sent_until - s, sent_until)) for s in (0.02, 2))
        # A word that is finished dies away.
        broke_off = last > before / 4
        await self._detect(max(sent_until, hung_up_at) + 1)
        stopped = max((span.end for span in self._speech()), default=-1)
        if stopped > hung_up_at + 0.5 or (broke_off and stopped > sent_until - 0.05):
            raise AgentFailed("The agent closed the socket in the middle of its own line.")
        self.ended = True

    def _check_length(self) -> None:
        longest = self._settings.voice_turn_seconds
        since = Span(self._wire.customer.end, self._fed)
        if sum(map(since.shared, self._speech())) > longest:
            raise AgentFailed(f"The agent spoke for over {longest:g} s without giving way.")

    def _speech(self) -> list[Span]:
        speaking = self._detector.speaking
        return [*self._detector.speech, *([speaking] if speaking else [])]

    def _is_in_full_flow(self) -> bool:
        return bool(self._detector.speaking) and self._wire.agent.is_audible(self._wire.now - 0.02)

    def _is_quiet(self, pauses: float = 1) -> bool:
        waited = self._detector.quiet_for / self._settings.voice_pause_seconds
        if pauses <= waited < _PATIENT:
            return not self._wire.agent.is_audible(self._fed)
        return waited >= pauses
