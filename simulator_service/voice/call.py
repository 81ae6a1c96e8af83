"""One call in speech. To the conversation loop it is an agent like any other."""

from collections.abc import AsyncGenerator, Sequence
from typing import NamedTuple

from yarl import URL

from simulator_service.agents.endpoints import session_headers
from simulator_service.agents.text_agent import DEFAULT_TIMEOUT_SECONDS, Session
from simulator_service.conversation import AgentFailed, Conversation, Customer, OnEntry
from simulator_service.voice.audio import Samples
from simulator_service.voice.detection import Classifier, Detector
from simulator_service.voice.dialects import dialect_of
from simulator_service.voice.listener import PATIENT, Listener
from simulator_service.voice.recognition import Transcriber
from simulator_service.voice.settings import VoiceSettings
from simulator_service.voice.synthesis import Voice
from simulator_service.voice.timeline import YIELD_WITHIN, CutIn, Span, Timeline
from simulator_service.voice.wire import Wire
from sparring.contract.errors import SparringError
from sparring.v1 import conversation_pb2 as stops
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.run_pb2 import VoiceTurn
from sparring.v1.scenario_pb2 import Interruption, Scenario
from sparring.v1.transcript_pb2 import ROLE_AGENT, Entry

USUAL_INTERRUPTION = "Sorry, hold on a moment, let me stop you there."
_FAREWELLS = (stops.STOP_REASON_RESOLVED, stops.STOP_REASON_GAVE_UP)


class _Spoken(NamedTuple):
    text: str
    sound: Samples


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
        self._voice = voice
        detector = Detector(dialect.rate, classify)
        self._timeline = Timeline(speech=detector.speech)
        self._wire = Wire(dialect, self._timeline, settings.voice_turn_seconds)
        self._listener = Listener(self._wire, self._timeline, detector, transcriber, settings)
        self._conversation = Conversation(stage=stops.STAGE_AGENT)
        self._turn = 0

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
                await self._listener.hear_out(PATIENT)
            await self._listener.write_down()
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
        await self._exchange(transcript[-1].content if transcript else None)
        self.ended = self._listener.heard_hang_up
        for entry in await self._listener.write_down():
            yield entry

    async def _exchange(self, text: str | None) -> None:
        """Say the customer's line, unless the agent is to open, and hear its answer out."""
        self._turn += 1
        interruption = self._interruptions.get(self._turn)
        # Both are made beforehand, so that no model's speed decides when the customer speaks.
        line = await self._synthesise(text) if text is not None else None
        cut_in = interruption and await self._synthesise(interruption.line or USUAL_INTERRUPTION)

        said = Span(0, 0)
        if line:
            await self._listener.hear_out()
            if self._listener.heard_hang_up and self._listener.speech:
                self._conversation.stop_reason = stops.STOP_REASON_AGENT_ENDED
                return
            said = self._say(line)
        await self._await_answer(said, said.end)
        if interruption and cut_in:
            await self._interrupt(interruption, cut_in, said)
        await self._listener.hear_out()

    async def _synthesise(self, text: str) -> _Spoken:
        self._conversation.stage = stops.STAGE_CUSTOMER
        sound = await self._voice.say(text, self._wire.customer.rate)
        self._conversation.stage = stops.STAGE_AGENT
        return _Spoken(text, sound)

    def _say(self, line: _Spoken) -> Span:
        span = self._wire.customer.add(line.sound, self._wire.now)
        self._timeline.lines[span] = line.text
        return span

    async def _await_answer(self, line: Span, after: float) -> None:
        """Wait for speech past `after`. Failing that, what was said over the line must do."""

        listener = self._listener

        def answered() -> bool:
            return any(span.end > after for span in listener.speech)

        await listener.until(lambda: answered() or listener.position > after + self._patience)
        if answered() or (listener.heard_hang_up and self._conversation.stop_reason in _FAREWELLS):
            return
        if listener.heard_hang_up:
            raise AgentFailed("The agent closed the socket without answering.")
        if not any(span.start > line.start for span in listener.speech):
            sound = "sound but no speech" if self._wire.agent.is_audible(after) else "no sound"
            raise AgentFailed(f"The agent was silent for {self._patience:g} s: it sent {sound}.")

    async def _interrupt(self, interruption: Interruption, cut_in: _Spoken, said: Span) -> None:
        began = min(
            (span.start for span in self._listener.speech if span.end > said.end), default=0
        )
        wait = interruption.after_seconds if interruption.HasField("after_seconds") else 1
        due = max(began + wait, said.end)

        def can_cut_in() -> bool:
            return self._wire.now >= due and self._listener.is_in_full_flow()

        await self._listener.until(lambda: can_cut_in() or self._listener.is_quiet())
        if can_cut_in() and not self._listener.heard_hang_up:
            line = self._say(cut_in)
            self._timeline.cut_ins.append(CutIn(line, self._wire.sent_until))
            await self._await_answer(line, max(line.end, line.start + YIELD_WITHIN))
