import pytest

from sparring.contract.errors import Forbidden, Invalid, NotFound
from sparring.v1 import scenario_service_pb2 as rpc
from tests.runs.desk import SHORT, Desk

NAMED = {"id": SHORT["id"]}


def test_members_see_a_saved_scenario_without_what_is_hidden(desk):
    desk.stack.http(desk.key).post("/api/v1/scenarios", json=SHORT | {"hiddenContext": "Moved."})
    member = desk.colleague("member", "Max")
    for reader, hidden in ((desk, "Moved."), (member, "")):
        one = reader.scenarios.GetSavedScenario(rpc.GetSavedScenarioRequest(**NAMED))
        listed = reader.scenarios.ListSavedScenarios(rpc.ListSavedScenariosRequest())
        assert (one.hidden_context, list(listed.scenarios)) == (hidden, [one])
    with pytest.raises(Forbidden):
        member.save()


def test_neither_practice_nor_another_workspace_finds_it(desk):
    with pytest.raises(NotFound):
        desk.stack.client(desk.key).practice(SHORT["id"]).turn()
    with pytest.raises(NotFound):
        Desk(desk.stack).sit()


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"id": "duplicate-charge"}, "is a preset's"),
        ({"id": "a/b"}, "letters, digits"),
        ({"rubric": [{"id": "x", "checks": [{"fact_discovered": "y"}]}]}, "no hidden fact"),
    ],
)
def test_an_unsound_scenario_is_not_saved(desk, fields, why):
    with pytest.raises(Invalid, match=why):
        desk.save(**fields)


def test_a_run_keeps_the_scenario_that_it_began_with(desk):
    run = desk.sit()
    desk.save(title="Edited")
    desk.scenarios.DeleteSavedScenario(rpc.DeleteSavedScenarioRequest(**NAMED))
    assert desk.say(run, "Hello.").scenario.title == SHORT["title"]
    with pytest.raises(NotFound):
        desk.sit()


def test_pages_cover_every_scenario_once(desk):
    for name in "ba":
        desk.save(id=name)
    first = desk.scenarios.ListSavedScenarios(rpc.ListSavedScenariosRequest(page_size=2))
    after = rpc.ListSavedScenariosRequest(page_token=first.next_page_token)
    rest = desk.scenarios.ListSavedScenarios(after)
    assert [each.id for each in (*first.scenarios, *rest.scenarios)] == ["a", "b", SHORT["id"]]
    assert not rest.next_page_token
