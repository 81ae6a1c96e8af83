from itertools import count

import pytest

from fake_model import Answer, customer_says, judge_finds
from sparring.contract.errors import NotFound
from tests.runs.desk import Desk, lines, webhook


@pytest.fixture(autouse=True)
def never_the_same_twice(model):
    takes = count()

    def answer(request):
        words = f"Take {(take := next(takes))}."
        if request.kind == "judge":
            found = judge_finds(request, met=take % 3 == 0)
            return Answer(found.text.replace("A short exchange.", words))
        return customer_says(words) if request.kind == "customer" else Answer(words)

    model.script = answer


def outcome(run):
    run.score.ClearField("usage")
    return lines(run), run.score


def test_one_seed_gives_one_run_and_the_copy_costs_nothing(desk, model):
    first = desk.play(seed=0)
    asked = len(model.requests)
    second = desk.play(seed=0)
    assert (len(model.requests), second.usage.model_calls, second.usage.cost_cents) == (asked, 0, 0)
    assert (first.replayed, second.replayed) == (False, True)
    assert outcome(second) == outcome(first)


def test_runs_that_race_on_one_seed_agree(desk, model):
    model.seconds_to_first_token = 0.05
    first, second = map(desk.finished, [desk.create(seed=7), desk.create(seed=7)])
    assert outcome(first) == outcome(second)


def test_a_changed_agent_seed_or_workspace_changes_the_run(desk):
    first = desk.play(seed=7)
    others = [
        desk.create(seed=7, agent_prompt="Be curt."),
        desk.create(seed=8),
        desk.create(),
    ]
    for run in (*map(desk.finished, others), Desk(desk.stack).furnished().play(seed=7)):
        assert not run.replayed
        assert not set(lines(run)[1:]) & set(lines(first))


def test_a_deployed_agent_is_always_called(desk):
    heard = []
    with webhook(lambda body: heard.append(body) or "On its way.") as spec:
        desk.register("hook", **spec)
        first, second = (desk.play(target_id="hook", seed=7) for _ in range(2))
    assert len(heard) == 4
    assert outcome(first) == outcome(second)


def test_tool_calls_are_replayed(desk, model):
    desk.save(tool_mocks=[{"name": "track", "results": ["lost"]}])
    desk.register("tooled", prompt="Use tools.", tools=[{"name": "track"}])
    model.answer_with(Answer(tool_calls=[("track", {"order": 7})], stop_reason="tool_use"))
    first, second = (desk.play(target_id="tooled", seed=7) for _ in range(2))
    assert first.transcript[1].tool_calls[0].result.string_value == "lost"
    assert (second.transcript, second.usage.model_calls) == (first.transcript, 0)


def test_deleting_a_run_ends_its_replay_even_through_a_copy(desk):
    first, copy = desk.play(seed=7), desk.play(seed=7)
    desk.delete(first)
    later = desk.play(seed=7)
    assert not later.replayed
    assert lines(later) != lines(copy) == lines(desk.get(copy))
    with pytest.raises(NotFound):
        desk.get(first)
