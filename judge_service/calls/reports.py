"""Means, trends and rankings. Every sum is grouped by fingerprint first, so none can mix two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from judge_service.calls.listing import matching
from judge_service.calls.store import load
from judge_service.calls.tables import calls, results
from sparring.v1.call_pb2 import Call
from sparring.v1.call_report_pb2 import (
    PERIOD_DAY,
    PERIOD_MONTH,
    AgentReport,
    AgentStanding,
    Measure,
    Tally,
    TrendPoint,
)
from sparring.v1.call_service_pb2 import GetAgentReportRequest

_MOST_TOTALS = 20
_MOST_CRITERIA = 100
_DAY = sa.literal_column(str(86_400 * 10**6), sa.BigInteger)
_SUMS = (
    sa.func.count().label("results"),
    sa.func.count(results.c.points).label("applied"),
    sa.func.sum(results.c.points).label("points"),
    sa.func.sum(results.c.passed).label("passed"),
    sa.func.sum(results.c.undecided).label("undecided"),
)


@dataclass(slots=True)
class _Sum:
    results: int = 0
    applied: int = 0
    points: float = 0
    passed: int = 0
    undecided: int = 0

    def add(self, row: Any) -> None:
        for column in _SUMS:
            setattr(
                self, column.name, getattr(self, column.name) + (getattr(row, column.name) or 0)
            )

    @property
    def tally(self) -> Tally:
        return Tally(
            calls=self.applied,
            # Rounded, so that the order of a sum cannot part two agents whose means are equal.
            mean=round(self.points / self.applied, 6) if self.applied else None,
            passed=self.passed,
            undecided=self.undecided,
            not_applicable=self.results - self.applied,
        )


@dataclass(slots=True)
class _Group:
    is_total: bool
    newest_call: int = 0
    overall: _Sum = field(default_factory=_Sum)
    by_agent: dict[str, _Sum] = field(default_factory=lambda: defaultdict(_Sum))
    by_period: dict[date, _Sum] = field(default_factory=lambda: defaultdict(_Sum))


def report(
    connection: sa.Connection, workspace: str, request: GetAgentReportRequest
) -> AgentReport:
    chosen = matching(workspace, request)

    def summed(by: sa.ColumnElement[Any]) -> sa.Result[Any]:
        keys = (results.c.fingerprint, results.c.is_total, by.label("part"))
        query = chosen.with_only_columns(*keys, sa.func.max(calls.c.key).label("newest"), *_SUMS)
        return connection.execute(
            query.join(results, results.c.call == calls.c.key).group_by(*keys)
        )

    groups: dict[str, _Group] = {}
    agents: dict[str, str] = {}  # The column holds a hash, and a record has the name.
    for row in summed(calls.c.agent):
        if row.part not in agents:
            if (call := load(connection, row.newest)) is None:
                continue
            agents[row.part] = call.agent
        group = groups.setdefault(row.fingerprint, _Group(row.is_total))
        group.newest_call = max(group.newest_call, row.newest)
        group.overall.add(row)
        group.by_agent[agents[row.part]].add(row)
    for row in summed(calls.c.started_at // _DAY):
        if row.fingerprint in groups:
            groups[row.fingerprint].by_period[_period(row.part, request.period)].add(row)

    def measures(is_total: bool, most: int) -> list[Measure]:
        kind = [(name, group) for name, group in groups.items() if group.is_total == is_total]
        kind.sort(key=lambda item: (-item[1].overall.results, item[0]))
        placed = [_measure(*item, load(connection, item[1].newest_call)) for item in kind[:most]]
        placed.sort(key=lambda item: item[0])
        return [measure for _, measure in placed]

    totals, criteria = measures(True, _MOST_TOTALS), measures(False, _MOST_CRITERIA)
    return AgentReport(
        calls=connection.execute(chosen.with_only_columns(sa.func.count())).scalar_one(),
        totals=totals,
        criteria=criteria,
        omitted=len(groups) - len(totals) - len(criteria),
    )


def _period(day_number: int, period: int) -> date:
    day = date(1970, 1, 1) + timedelta(day_number)
    if period == PERIOD_DAY:
        return day
    return day.replace(day=1) if period == PERIOD_MONTH else day - timedelta(day.weekday())


def _measure(fingerprint: str, group: _Group, example: Call | None) -> tuple[Any, Measure]:
    """A measure, after its place: the most used first, and then in the order of their rubric."""
    measure = Measure(
        fingerprint=fingerprint,
        tally=group.overall.tally,
        trend=[
            TrendPoint(date=day.isoformat(), tally=total.tally)
            for day, total in sorted(group.by_period.items())
        ],
        agents=_ranked(group.by_agent),
    )
    position = 0
    for scoring in example.scorings if example else ():
        score = scoring.original
        if score.fingerprint == fingerprint:
            names = "; ".join(criterion.name for criterion in score.criteria)
            measure.name, measure.model = score.objective.check or names, score.model
        for index, criterion in enumerate(score.criteria):
            if criterion.fingerprint == fingerprint:
                measure.id, measure.name, measure.model = criterion.id, criterion.name, score.model
                position = index
    return (-group.overall.results, position), measure


def _ranked(by_agent: Mapping[str, _Sum]) -> Iterator[AgentStanding]:
    standings = [AgentStanding(agent=name, tally=each.tally) for name, each in by_agent.items()]
    standings.sort(key=lambda each: (not _is_ranked(each), -each.tally.mean, each.agent))
    rank_by_mean: dict[float, int] = {}
    for place, standing in enumerate(standings, 1):
        if _is_ranked(standing):
            standing.rank = rank_by_mean.setdefault(standing.tally.mean, place)
        yield standing


def _is_ranked(standing: AgentStanding) -> bool:
    return bool(standing.agent and standing.tally.calls)
