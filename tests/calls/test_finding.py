"""Lists and reports."""

import pytest

from sparring.contract.errors import Invalid
from tests.calls.records import finds
from tests.support.samples import RUBRIC

# Id, agent, team, start, and the questions that the agent missed. 4 January 2027 is a Monday.
WEEKS = [
    ("a1", "Ana", "north", "2027-01-03T23:59:59Z", []),
    ("a2", "Ana", "north", "2027-01-04T00:00:00Z", ["fix.1", "fix.2"]),
    ("b1", "Bo", "south", "2027-01-05T00:00:00Z", []),
    ("c1", "Cy", "south", "2027-01-05T00:00:00Z", []),
    ("x1", "", "south", "2027-02-01T00:00:00Z", ["care.1", "fix.1", "fix.2", "objective"]),
]


@pytest.fixture
def team(records, model):
    for call_id, agent, name, start, missed in WEEKS:
        finds(model, dict.fromkeys(missed, "missed"))
        labels = {"team": name, "queue": call_id[1]}
        records.score(call_id, agent=agent, labels=labels, started_at=start)
    model.reset()
    return records


def test_every_filter_narrows_the_list(team):
    assert team.ids() == ["x1", "c1", "b1", "a2", "a1"]
    assert team.ids(agent="Ana") == ["a2", "a1"]
    assert team.ids(labels={"team": "north", "queue": "1"}) == ["a1"]
    assert team.ids(labels={"team": "south"}, verdict="pass") == ["c1", "b1"]
    assert team.ids(labels={"team": "1"}) == []
    assert team.ids(since="2027-01-04T00:00:00Z", before="2027-01-05T00:00:00Z") == ["a2"]
    listed = team.page(verdict="fail").calls[0]
    assert (listed.id, listed.score.overall_score, len(listed.transcript)) == ("x1", 0, 0)


@pytest.mark.parametrize("filters", [{}, {"labels": {"queue": "1"}}])
def test_pages_hold_each_call_once_while_more_arrive(team, filters):
    expected, seen, token = team.ids(**filters), [], ""
    while True:
        page = team.page(page_size=2, page_token=token, **filters)
        seen += [call.id for call in page.calls]
        if not (token := page.next_page_token):
            break
        team.score(f"new{len(seen)}", labels={"queue": "1"}, started_at="2028-01-01T00:00:00Z")
    assert seen == expected


@pytest.mark.parametrize("token", ["x", "é", "AAAA"])
def test_a_made_up_page_token_is_refused(records, token):
    with pytest.raises(Invalid, match="page_token"):
        records.page(page_token=token)


def test_a_report_gives_means_trends_and_ranks(team):
    report = team.report()
    (total,) = report.totals
    assert (report.calls, total.tally.calls, total.tally.mean, total.tally.passed) == (5, 5, 65, 3)
    assert [(each.id, each.tally.mean) for each in report.criteria] == [("care", 80), ("fix", 60)]
    assert [(each.date, each.tally.calls, each.tally.mean) for each in total.trend] == [
        ("2026-12-28", 1, 100),
        ("2027-01-04", 3, 75),
        ("2027-02-01", 1, 0),
    ]
    ranking = [(each.rank, each.agent, each.tally.mean) for each in total.agents]
    assert ranking == [(1, "Bo", 100), (1, "Cy", 100), (3, "Ana", 62.5), (0, "", 0)]

    (alone,) = team.report(agent="Ana", period="month").totals
    assert [(each.date, each.tally.mean) for each in alone.trend] == [("2027-01-01", 62.5)]
    assert team.report(labels={"team": "south"}, before="2027-02-01T00:00:00Z").calls == 2


def test_a_report_never_mixes_fingerprints_nor_counts_a_call_twice(team):
    team.rescore("a2", rubric=[RUBRIC[0], {"id": "fix", "checks": ["The agent refunds it."]}])
    report = team.report()
    assert [(each.tally.calls, each.tally.mean) for each in report.totals] == [(5, 65), (1, 100)]
    criteria = [(each.id, each.tally.calls, each.tally.mean) for each in report.criteria]
    assert criteria == [("care", 5, 80), ("fix", 5, 60), ("fix", 1, 100)]


def test_a_report_follows_overrides_and_deletes(team):
    team.override("fix", "a2", outcome="not_applicable")
    team.delete("x1")
    fix = team.report().criteria[1].tally
    assert (fix.calls, fix.mean, fix.not_applicable) == (3, 100, 1)


def test_a_report_keeps_the_most_used_totals_and_counts_the_rest(team):
    for number in range(21):
        team.score(f"own{number}", objective=f"Find parcel {number}.")
    report = team.report()
    assert [each.tally.calls for each in report.totals] == [5] + [1] * 19
    assert (report.omitted, report.criteria[0].tally.calls) == (2, 26)
    (few,) = team.report(agent="Ana").totals
    assert (few.tally.calls, few.tally.mean, len(few.trend)) == (2, 62.5, 2)


def test_a_reports_filters_narrow_its_sums_trend_and_ranking_alike(team):
    filters = {"labels": {"team": "south", "queue": "1"}, "before": "2027-02-01T00:00:00Z"}
    (total,) = team.report(**filters).totals
    assert (total.tally.calls, [each.tally.calls for each in total.trend]) == (2, [2])
    assert [each.agent for each in total.agents] == ["Bo", "Cy"]
