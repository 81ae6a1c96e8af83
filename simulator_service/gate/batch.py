"""A plan, carried out: every scenario at once, as far as the budget allows."""

import asyncio
from collections.abc import Callable, Sequence

from simulator_service.gate.budget import Budget
from simulator_service.gate.cases import Case
from simulator_service.gate.planner import Contender, Plan
from simulator_service.gate.repeats import decide, needs_replay
from simulator_service.gate.trial import Trial
from sparring.contract.errors import JudgeUnavailable, ModelFailed, ModelUnavailable
from sparring.reports.comparison import compare
from sparring.reports.summary import conclude, trials_of
from sparring.v1.simulation_report_pb2 import Gate, ScenarioResult, SimulationReport

OnResult = Callable[[ScenarioResult], object]

_OUTAGES = {kind.reason: kind for kind in (ModelFailed, ModelUnavailable, JudgeUnavailable)}


class Batch:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._request = request = plan.request
        self._budget = Budget(request.max_cost_cents or None, plan.concurrency)
        self._recorded = {result.id: result for result in request.rejudge.results}
        origin = request if plan.contenders else request.rejudge
        self._heading = SimulationReport(
            name=request.name,
            agent=plan.contenders[0].label if plan.contenders else request.rejudge.agent,
            gate=Gate(
                min_pass_rate=request.min_pass_rate if request.HasField("min_pass_rate") else 1,
                max_error_rate=request.max_error_rate,
            ),
            customer_model=plan.improviser.model
            if plan.improviser
            else request.rejudge.customer_model,
            judge_model=plan.judge_model,
            confirm_failures=origin.confirm_failures,
            rejudged=not plan.contenders,
        )
        self._heading.start_time.GetCurrentTime()

    def outline(self) -> SimulationReport:
        return self._report([case.blank_result() for case in self._plan.cases])

    async def run(self, on_result: OnResult = lambda _result: None) -> SimulationReport:
        cases, request = self._plan.cases, self._request
        candidate = next(iter(self._plan.contenders), None)
        others = self._plan.contenders[1:]

        async def announced(case: Case) -> ScenarioResult:
            on_result(result := await self._result(case, candidate))
            return result

        async with asyncio.TaskGroup() as group:
            ours = [group.create_task(announced(case)) for case in cases]
            theirs = [
                group.create_task(self._result(case, each)) for each in others for case in cases
            ]
        report = self._report([task.result() for task in ours])
        _fail_on_outage(report.results)
        conclude(report, self._budget.spent)

        baseline = request.baseline
        if others:
            baseline = SimulationReport(agent=others[0].label, results=[t.result() for t in theirs])
            conclude(baseline, self._budget.spent)
        if baseline.results:
            report.comparison.CopyFrom(compare(baseline, report))
        return report

    async def _result(self, case: Case, contender: Contender | None) -> ScenarioResult:
        def trial() -> Trial:
            return Trial(self._plan, self._budget, case)

        confirm = self._heading.confirm_failures
        if contender is None:
            recorded = trials_of(self._recorded[case.scenario.id])
            return decide([await trial().rejudge(each) for each in recorded], confirm)
        plays = (trial().play(contender.player) for _ in range(self._request.trials or 1))
        trials = await asyncio.gather(*plays)
        while confirm and needs_replay(trials):
            trials.append(await trial().play(contender.player))
        return decide(trials, confirm)

    def _report(self, results: Sequence[ScenarioResult]) -> SimulationReport:
        report = SimulationReport(results=results)
        report.MergeFrom(self._heading)
        return report


def _fail_on_outage(results: Sequence[ScenarioResult]) -> None:
    """A batch in which no model answered says nothing about the agent."""
    errors = [trial.error for result in results for trial in trials_of(result)]
    if all(error.reason in _OUTAGES for error in errors):
        raise _OUTAGES[errors[0].reason](errors[0].message)
