"""Means, trends and rankings. Every sum is grouped by fingerprint first, so none can mix two."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from operator import itemgetter
from typing import Any, NamedTuple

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
# Past this share of a workspace, to read a whole index is quicker than to look up each call.
_LARGE_SHARE = 0.2
_SUMS = (
    sa.func.count(),
    sa.func.count(results.c.points),
    sa.func.coalesce(sa.func.sum(results.c.points), 0),
    sa.func.sum(results.c.passed),
    sa.func.sum(results.c.undecided),
)
_NEWEST_CALL = sa.func.max(results.c.call)

Sums = Sequence[Any]
"""A value for each of `_SUMS`."""


class _Use(NamedTuple):
    """How much one fingerprint is used."""

    fingerprint: str
    is_total: bool
    calls: int
    newest_call: int


def report(
    connection: sa.Connection, workspace: str, request: GetAgentReportRequest
) -> AgentReport:
    count, chosen = _choose(connection, workspace, request)
    uses = _most_used_first(connection, chosen)
    totals = [use for use in uses if use.is_total][:_MOST_TOTALS]
    criteria = [use for use in uses if not use.is_total][:_MOST_CRITERIA]
    shown = chosen.where(results.c.fingerprint.in_([use.fingerprint for use in totals + criteria]))
    by_agent = _by_agent(connection, shown)
    by_period = _by_period(connection, shown, request.period)

    def measures(kind: Sequence[_Use]) -> list[Measure]:
        """The most used first, and then in the order of their rubric."""
        placed = []
        for use in kind:
            agents, periods = by_agent[use.fingerprint], by_period[use.fingerprint]
            measure = Measure(
                fingerprint=use.fingerprint,
                tally=_tally(agents.values()),
                trend=[TrendPoint(date=str(day), tally=_tally(periods[day])) for day in periods],
                agents=_ranked(agents),
            )
            position = _name(measure, load(connection, use.newest_call))
            placed.append(((-use.calls, position), measure))
        return [measure for _, measure in sorted(placed, key=itemgetter(0))]

    return AgentReport(
        calls=count,
        totals=measures(totals),
        criteria=measures(criteria),
        omitted=len(uses) - len(totals) - len(criteria),
    )


def _choose(
    connection: sa.Connection, workspace: str, request: GetAgentReportRequest
) -> tuple[int, sa.Select[Any]]:
    """How many calls a request picks out, and the fingerprint of each of their results."""
    matched, everything = matching(workspace, request), matching(workspace, GetAgentReportRequest())
    count, out_of = (
        connection.execute(query.with_only_columns(sa.func.count())).scalar_one()
        for query in (matched, everything)
    )
    chosen = sa.select(results.c.fingerprint)
    is_matched = results.c.call.in_(matched.with_only_columns(calls.c.key))
    if count < out_of * _LARGE_SHARE:
        return count, chosen.where(is_matched)
    chosen = chosen.where(results.c.workspace == workspace)
    return count, chosen if count == out_of else chosen.where(is_matched)


def _most_used_first(connection: sa.Connection, chosen: sa.Select[Any]) -> list[_Use]:
    is_total = sa.func.max(sa.cast(results.c.is_total, sa.Integer))
    query = chosen.add_columns(is_total, sa.func.count(), _NEWEST_CALL)
    uses = map(_Use._make, connection.execute(query.group_by(results.c.fingerprint)))
    return sorted(uses, key=lambda use: (-use.calls, use.fingerprint))


def _by_agent(connection: sa.Connection, chosen: sa.Select[Any]) -> dict[str, dict[str, Sums]]:
    query = chosen.add_columns(results.c.agent, _NEWEST_CALL, *_SUMS)
    rows = connection.execute(query.group_by(results.c.agent, results.c.fingerprint)).all()
    names: dict[str, str] = {}  # The column holds a hash, and a record has the name.
    found: dict[str, dict[str, Sums]] = defaultdict(dict)
    for fingerprint, agent, newest_call, *sums in rows:
        if agent not in names and (call := load(connection, newest_call)):
            names[agent] = call.agent
        if agent in names:
            found[fingerprint][names[agent]] = sums
    return found


def _by_period(
    connection: sa.Connection, chosen: sa.Select[Any], period: int
) -> dict[str, dict[date, list[Sums]]]:
    keys = (results.c.fingerprint, results.c.day)
    query = chosen.add_columns(results.c.day, *_SUMS).group_by(*keys).order_by(*keys)
    found: dict[str, dict[date, list[Sums]]] = defaultdict(lambda: defaultdict(list))
    for fingerprint, day, *sums in connection.execute(query):
        found[fingerprint][_first_day(date.fromordinal(day), period)].append(sums)
    return found


def _first_day(day: date, period: int) -> date:
    if period == PERIOD_DAY:
        return day
    return day.replace(day=1) if period == PERIOD_MONTH else day - timedelta(day.weekday())


def _tally(parts: Iterable[Sums]) -> Tally:
    nothing = [0] * len(_SUMS)
    count, applied, points, passed, undecided = map(sum, zip(nothing, *parts, strict=True))
    return Tally(
        calls=applied,
        # Rounded, so that the order of a sum cannot part two agents whose means are equal.
        mean=round(points / applied, 6) if applied else None,
        passed=passed,
        undecided=undecided,
        not_applicable=count - applied,
    )


def _name(measure: Measure, example: Call | None) -> int:
    """Name a measure as one of its calls does, and give its position in that call's rubric."""
    position = 0
    for scoring in example.scorings if example else ():
        score = scoring.original
        if score.fingerprint == measure.fingerprint:
            names = "; ".join(criterion.name for criterion in score.criteria)
            measure.name, measure.model = score.objective.check or names, score.model
        for index, criterion in enumerate(score.criteria):
            if criterion.fingerprint == measure.fingerprint:
                measure.id, measure.name, measure.model = criterion.id, criterion.name, score.model
                position = index
    return position


def _ranked(by_agent: Mapping[str, Sums]) -> Iterator[AgentStanding]:
    standings = [AgentStanding(agent=name, tally=_tally([by_agent[name]])) for name in by_agent]
    standings.sort(key=lambda each: (not _is_ranked(each), -each.tally.mean, each.agent))
    rank_by_mean: dict[float, int] = {}
    for place, standing in enumerate(standings, 1):
        if _is_ranked(standing):
            standing.rank = rank_by_mean.setdefault(standing.tally.mean, place)
        yield standing


def _is_ranked(standing: AgentStanding) -> bool:
    return bool(standing.agent and standing.tally.calls)
