"""One conversation, played and judged. Whatever goes wrong becomes its result."""

from collections.abc import Iterator
from contextlib import contextmanager

import structlog
import tenacity

from simulator_service.agents.text_agent import Player
from simulator_service.conversation import Conversation, Customer, LiveCustomer, ScriptedCustomer
from simulator_service.customer.customer import turns_taken
from simulator_service.customer.protocol import BrokeCharacter
from simulator_service.gate.budget import Budget
from simulator_service.gate.cases import Case
from simulator_service.gate.planner import Plan
from simulator_service.scenarios.disclosure import score_request
from sparring.contract.errors import RateLimited, SparringError
from sparring.v1.conversation_pb2 import STAGE_JUDGE, STOP_REASON_ERROR, StageError
from sparring.v1.judge_service_pb2 import ScoreRequest
from sparring.v1.score_pb2 import VERDICT_PASS, Score
from sparring.v1.simulation_report_pb2 import (
    RESULT_STATUS_ERROR,
    RESULT_STATUS_FAIL,
    RESULT_STATUS_PASS,
    ScenarioResult,
)
from sparring.v1.transcript_pb2 import Entry

log = structlog.get_logger()

_JUDGE_ATTEMPTS = 5


class Trial:
    def __init__(self, plan: Plan, budget: Budget, case: Case) -> None:
        self._plan = plan
        self._budget = budget
        self._case = case
        self._conversation = Conversation()
        self._result = case.blank_result()
        self._result.usage.cost_cents = 0

    async def play(self, player: Player) -> ScenarioResult:
        async with self._budget.conversation(self._result.usage):
            with self._reporting():
                try:
                    await self._converse(player)
                except BrokeCharacter:
                    await self._converse(player)
                await self._judge()
        return self._result

    async def rejudge(self, recorded: ScenarioResult) -> ScenarioResult:
        """A conversation that was cut short stays the error that it was."""
        result = self._result
        result.session_id, result.mode = recorded.session_id, recorded.mode
        result.tool_calls_visible = recorded.tool_calls_visible
        self._conversation = Conversation([*recorded.transcript], stop_reason=recorded.stop_reason)
        async with self._budget.conversation(result.usage):
            with self._reporting():
                if recorded.HasField("error") and recorded.error.stage != STAGE_JUDGE:
                    self._fail(recorded.error)
                else:
                    await self._judge()
        return result

    async def _converse(self, player: Player) -> None:
        self._conversation = Conversation()
        self._budget.check()
        scenario = self._case.scenario
        agent = player.start(scenario)
        self._result.session_id = agent.session.id
        await self._conversation.play(self._customer(), agent, scenario.agent_opens, self._on_entry)
        self._result.tool_calls_visible = agent.tool_calls_visible

    def _customer(self) -> Customer:
        plan, scenario = self._plan, self._case.scenario
        if plan.improviser and self._case.is_live:
            return LiveCustomer(plan.improviser, scenario, plan.max_turns)
        return ScriptedCustomer(scenario.scripted_utterances)

    async def _on_entry(self, _entry: Entry) -> None:
        # A conversation that is all but over is finished, so that it can be judged later.
        if not self._conversation.stop_reason:
            self._budget.check()

    async def _judge(self) -> None:
        self._conversation.stage = STAGE_JUDGE
        self._budget.check()
        plan, case, result = self._plan, self._case, self._result
        request = score_request(case.scenario, self._conversation.transcript, own=case.own)
        request.judge_model = plan.judge_model
        request.tool_calls_visible = result.tool_calls_visible
        if plan.request.HasField("threshold"):
            request.threshold = plan.request.threshold
        score = await self._score(request)
        self._budget.record(result.usage, score.usage)
        result.full_score.CopyFrom(score)
        result.passed = score.verdict == VERDICT_PASS
        result.status = RESULT_STATUS_PASS if result.passed else RESULT_STATUS_FAIL
        result.score, result.reasoning = score.overall_score, score.summary

    async def _score(self, request: ScoreRequest) -> Score:
        """A conversation that has been paid for is worth waiting out the judge's rate limit."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(RateLimited),
            wait=tenacity.wait_exception(lambda error: getattr(error, "retry_after", None) or 1),
            stop=tenacity.stop_after_attempt(_JUDGE_ATTEMPTS),
            reraise=True,
        )
        return await retrying(self._plan.judge.score, request)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except SparringError as error:
            self._fail(self._conversation.blame(error))
        except Exception:
            log.exception("unexpected error in a scenario")
            self._fail(self._conversation.blame(SparringError("Something went wrong in Sparring.")))
        result, transcript = self._result, self._conversation.transcript
        result.stop_reason = self._conversation.stop_reason or STOP_REASON_ERROR
        result.transcript.extend(transcript)
        result.turn_count = turns_taken(transcript)
        calls = (call.name for entry in transcript for call in entry.tool_calls)
        result.tools_invoked.extend(dict.fromkeys(calls))

    def _fail(self, error: StageError) -> None:
        self._result.status, self._result.reasoning = RESULT_STATUS_ERROR, error.message
        self._result.error.CopyFrom(error)
