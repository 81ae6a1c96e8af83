"""Who plays a run: its customer and its agent."""

from typing import TYPE_CHECKING

from service_kit.rubrics import check_decidable
from simulator_service.agents.factory import AgentFactory
from simulator_service.agents.store import AgentStore
from simulator_service.agents.text_agent import Player, TextAgent
from simulator_service.conversation import Customer, LiveCustomer, ScriptedCustomer
from simulator_service.customer.casting import Casting
from simulator_service.runs.patience import patiently
from simulator_service.runs.replay import Replay
from simulator_service.runs.store import Record
from simulator_service.voice.phone import Phone
from sparring.contract.errors import Invalid
from sparring.contract.to_json import enum_name
from sparring.v1.agent_pb2 import AGENT_KIND_WORKFLOW, AgentKind, AgentSpec
from sparring.v1.run_pb2 import RUN_MODE_VOICE, TARGET_KIND_HUMAN_REP, TargetKind

if TYPE_CHECKING:
    from simulator_service.voice.call import Call

# For a scenario with no `max_turns` of its own.
_TURNS_FOR_AN_AGENT = 12
_TURNS_FOR_A_PERSON = 100


class Lineup:
    def __init__(
        self, casting: Casting, agents: AgentStore, factory: AgentFactory, phone: Phone
    ) -> None:
        self._casting = casting
        self._agents = agents
        self._factory = factory
        self._phone = phone

    async def admit(self, record: Record) -> None:
        """Refuse a run that could not be played, and pin the version and model that will play."""
        run, scenario = record.run, record.scenario
        shows_calls = run.target_kind != TARGET_KIND_HUMAN_REP and await self._admit_agent(record)
        facts = {fact.id for fact in scenario.hidden_facts}
        check_decidable(scenario.rubric, facts, shows_calls, "scenario.rubric")
        if run.proxy_model or not scenario.scripted_utterances:
            run.proxy_model = self._casting.choose(run.proxy_model, "proxy_model")

    def customer(self, record: Record, replay: Replay | None = None) -> Customer:
        run, scenario = record.run, record.scenario
        if scenario.scripted_utterances:
            return ScriptedCustomer(scenario.scripted_utterances)
        is_person = run.target_kind == TARGET_KIND_HUMAN_REP
        turns = scenario.max_turns or (_TURNS_FOR_A_PERSON if is_person else _TURNS_FOR_AN_AGENT)
        improviser = self._casting.improviser(run.proxy_model)
        return LiveCustomer(
            replay.improvising(improviser) if replay else improviser, scenario, turns
        )

    async def agent(self, record: Record, replay: Replay | None) -> "TextAgent | Call":
        """The agent's side of one conversation, under a session id of its own."""
        run = record.run
        _, version = await patiently(
            lambda: self._agents.version(record.workspace, run.target_id, run.agent_version_id)
        )
        if run.mode != RUN_MODE_VOICE:
            return self._player(record, version.spec, replay).start(record.scenario)
        self._check_socket(record, version.spec)
        return await self._phone.prepare(version.spec, record.scenario, run.tts_provider)

    async def _admit_agent(self, record: Record) -> bool:
        """Return whether the agent's tool calls may be seen."""
        run = record.run
        agent, version = await self._agents.version(record.workspace, run.target_id)
        run.agent_version_id = version.id
        registered, asked = enum_name(AgentKind, agent.kind), enum_name(TargetKind, run.target_kind)
        if registered != asked:
            raise Invalid.field("target_kind", f"is {asked}, but this agent is a {registered}")
        if run.agent_model:  # It must be on the operator's list, even for an endpoint.
            self._casting.choose(run.agent_model, "agent_model")
        if run.mode != RUN_MODE_VOICE:
            return self._player(record, version.spec).shows_calls is not False
        if agent.kind == AGENT_KIND_WORKFLOW:
            raise Invalid.field("mode", "voice needs a flow or a voice_agent, not a workflow")
        self._check_socket(record, version.spec)
        run.tts_provider = self._phone.provider(run.tts_provider)
        return False

    def _player(self, record: Record, spec: AgentSpec, replay: Replay | None = None) -> Player:
        return self._factory.player(
            record.workspace,
            spec,
            saved=True,
            prompt=record.run.agent_prompt,
            model=record.run.agent_model,
            wrap=replay.thinking if replay else lambda think: think,
        )

    def _check_socket(self, record: Record, spec: AgentSpec) -> None:
        if not spec.HasField("socket"):
            raise Invalid.field("mode", "voice needs an audio socket, and this agent has none")
        self._factory.check(record.workspace, spec, "agent.", saved=True)
        for override in ("agent_prompt", "agent_model"):
            if getattr(record.run, override):
                raise Invalid.field(override, "cannot be sent over an audio socket")
