"""From a request to a plan. Whatever can be refused is refused here, before any spend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from service_kit.context import current_call
from service_kit.models.backends import choose
from service_kit.models.model import Model
from simulator_service.agents.endpoints import endpoints, hide_credentials
from simulator_service.agents.factory import AgentFactory
from simulator_service.agents.store import AgentStore
from simulator_service.agents.text_agent import DEFAULT_TIMEOUT_SECONDS, Player, Responder, Session
from simulator_service.customer.casting import Casting
from simulator_service.customer.protocol import Improviser
from simulator_service.gate.cases import Case, Scenarios, cases_of, fingerprint
from simulator_service.gate.settings import GateSettings
from simulator_service.judge import Judge
from sparring.contract.errors import Invalid, quoted
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.simulation_report_pb2 import PlayedAgent
from sparring.v1.simulation_service_pb2 import SimulateRequest

_CONCURRENCY = 100
# The embedded models do one thing at a time, and take seconds for each. A longer queue would
# only keep everyone else waiting.
_EMBEDDED_CONCURRENCY = 2
_EMBEDDED_SCORES = 200
_EMBEDDED_LINES = 400


@dataclass(frozen=True, slots=True)
class Contender:
    label: PlayedAgent
    player: Player


@dataclass(slots=True)
class Plan:
    request: SimulateRequest
    cases: Sequence[Case]
    judge: Judge
    max_turns: int
    contenders: list[Contender] = field(default_factory=list)
    """The candidate, then the baseline version if there is one. None to judge a report again."""
    improviser: Improviser | None = None
    judge_model: str = ""
    concurrency: int = _CONCURRENCY


@dataclass(frozen=True, slots=True)
class Planner:
    settings: GateSettings
    agents: AgentStore
    factory: AgentFactory
    library: Scenarios
    casting: Casting
    judge: Judge
    model: Model | None

    async def plan(
        self, request: SimulateRequest, caller: Callable[[Session], Responder] | None = None
    ) -> Plan:
        """With `caller`, the caller plays the agent."""
        workspace = current_call().caller.workspace
        cases = await cases_of(request, workspace, self.library, self.settings)
        plan = Plan(request, cases, self.judge, self.settings.max_turns)
        if request.HasField("rejudge"):
            _check_recorded(request, cases)
        else:
            plan.contenders = await self._contenders(workspace, request, caller)
            if any(each.player.shows_calls is False for each in plan.contenders):
                for case in cases:
                    case.check_rules(tool_calls_visible=False)
            if any(case.is_live for case in cases):
                plan.improviser = self.casting.improviser()

        judges = {each.name: each for each in await self.judge.models()}
        judge = judges[choose(request.judge_model, list(judges), "judge_model")]
        plan.judge_model = judge.name
        if request.max_cost_cents and (unpriced := self._unpriced(plan, judge.priced)):
            why = f"cannot be kept, since the price of {unpriced[0]} is not known"
            raise Invalid.field("max_cost_cents", why)
        plan.concurrency = request.concurrency or _CONCURRENCY
        if judge.embedded or self.settings.backend == "embedded":
            self._check_small(plan, judge.embedded)
            plan.concurrency = min(plan.concurrency, _EMBEDDED_CONCURRENCY)
        return plan

    async def _contenders(
        self,
        workspace: str,
        request: SimulateRequest,
        caller: Callable[[Session], Responder] | None,
    ) -> list[Contender]:
        inline = caller or request.HasField("agent")
        if inline and request.candidate_version_id:
            raise Invalid.field("candidate_version_id", "cannot go with an inline agent")
        if request.baseline_version_id and (request.HasField("baseline") or not request.agent_id):
            raise Invalid.field("baseline_version_id", "needs agent_id, and no other baseline")

        if caller:
            candidate = self._caller(request.agent, caller)
        elif inline:
            candidate = self._contender(workspace, request.agent, PlayedAgent())
        elif request.agent_id:
            candidate = await self._saved(workspace, request.agent_id, request.candidate_version_id)
        else:
            raise Invalid.field("agent", "is required, unless agent_id names a registered one")
        if not (baseline := request.baseline_version_id):
            return [candidate]
        version_id = "" if baseline == "live" else baseline
        return [candidate, await self._saved(workspace, request.agent_id, version_id)]

    async def _saved(self, workspace: str, agent_id: str, version_id: str) -> Contender:
        agent, version = await self.agents.version(workspace, agent_id, version_id)
        label = PlayedAgent(agent_id=agent.id, version_id=version.id)
        return self._contender(workspace, version.spec, label)

    def _contender(self, workspace: str, spec: AgentSpec, label: PlayedAgent) -> Contender:
        if not spec.prompt.strip() and not any(endpoints(spec)):
            # A run would play a generic agent. Passing a gate, that would pass for the caller's.
            raise Invalid.field("agent", "needs a prompt, or an openai, webhook or grpc endpoint")
        player = self.factory.player(workspace, spec, saved=bool(label.agent_id))
        shown = AgentSpec(model=player.model)
        shown.MergeFrom(spec)
        hide_credentials(shown)
        places = [f"{kind} {each.url}" for kind, each in endpoints(shown) if kind != "socket"]
        label.description = places[0] if places else f"prompt on {player.model}"
        label.fingerprint = fingerprint(shown)
        return Contender(label, player)

    def _caller(self, spec: AgentSpec, responder: Callable[[Session], Responder]) -> Contender:
        for each, _ in spec.ListFields():
            if each.name not in ("reports_tool_calls", "timeout_seconds", "sandboxed"):
                raise Invalid.field(f"agent.{each.name}", "has no use when you play the agent")
        timeout = spec.timeout_seconds or DEFAULT_TIMEOUT_SECONDS
        shows_calls = spec.reports_tool_calls or None
        player = Player(responder, self.settings.max_tool_steps, timeout, shows_calls)
        return Contender(PlayedAgent(description="played by the caller"), player)

    def _unpriced(self, plan: Plan, judge_is_priced: bool) -> list[str]:
        ours = [each.player.model for each in plan.contenders if each.player.model]
        ours += [plan.improviser.model] if plan.improviser else []
        unpriced = [name for name in ours if self.model and not self.model.backend.is_priced(name)]
        return unpriced if judge_is_priced else [plan.judge_model, *unpriced]

    def _check_small(self, plan: Plan, embedded_judge: bool) -> None:
        trials, lines = plan.request.trials or 1, 0
        for case in plan.cases:
            cap = min(case.scenario.max_turns or plan.max_turns, plan.max_turns)
            turns = len(case.scenario.scripted_utterances) or cap
            speakers = sum(case.is_live + bool(each.player.model) for each in plan.contenders)
            lines += trials * turns * speakers
        scores = trials * len(plan.cases) * max(1, len(plan.contenders))
        advice = "split the suite, or use a hosted model"
        if embedded_judge and scores > _EMBEDDED_SCORES:
            limit = f"the embedded judge takes {_EMBEDDED_SCORES}"
            raise Invalid.field("scenarios", f"make {scores} conversations, and {limit}; {advice}")
        if self.settings.backend == "embedded" and lines > _EMBEDDED_LINES:
            limit = f"the embedded model writes {_EMBEDDED_LINES}"
            raise Invalid.field("scenarios", f"may need {lines} lines, and {limit}; {advice}")


def _check_recorded(request: SimulateRequest, cases: Sequence[Case]) -> None:
    if request.baseline_version_id:
        raise Invalid.field("baseline_version_id", "cannot be played when a report is re-judged")
    recorded = {result.id: result for result in request.rejudge.results}
    for case in cases:
        if case.scenario.id not in recorded:
            missing = f"{quoted(case.scenario.id)} is not in the report that is to be re-judged"
            raise Invalid.field(case.path, missing)
        if len(recorded[case.scenario.id].other_trials) >= 20:
            raise Invalid.field("rejudge", "has more than 20 trials of one scenario")
