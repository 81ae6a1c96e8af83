import json

import pytest

from fake_model import Answer, customer_says
from fake_model.answers import AGENT_LINE, CUSTOMER_LINE
from sparring.contract.errors import Conflict, Forbidden, Invalid, NotFound
from sparring.v1 import conversation_pb2, run_pb2
from sparring.v1.score_pb2 import VERDICT_FAIL, VERDICT_PASS
from tests.runs.desk import USUAL, Desk, lines, webhook
from tests.support.stack import eventually, files_holding

SOCKET = {"socket": {"url": "ws://127.0.0.1:9/"}, "sandboxed": True}


def only(kind, answer):
    return lambda request: answer if request.kind == kind else None


def test_a_run_is_queued_played_and_scored(desk, model):
    model.seconds_to_first_token = 0.05
    created = desk.create()
    seen = list(desk.watch(created))
    run = seen[-1]
    assert (run.status, run.verdict) == (run_pb2.RUN_STATUS_COMPLETED, VERDICT_PASS)
    assert lines(run) == ["Where is my parcel?", AGENT_LINE, CUSTOMER_LINE, AGENT_LINE]
    assert all(lines(each) == lines(run)[: len(each.transcript)] for each in seen)
    assert run.stop_reason == conversation_pb2.STOP_REASON_MAX_TURNS
    assert (run.agent_version_id, run.created_by, run.starts) == ("v1", "olga", 1)
    assert run.usage.model_calls == len(model.requests) == 4
    http = desk.stack.http(desk.key)
    assert http.get(f"/api/v1/runs/{run.id}").json()["status"] == "completed"
    eventually(
        lambda: sum(row["modelCalls"] for row in http.get("/api/v1/usage").json()["spend"]) == 4
    )


def test_each_missing_field_has_its_own_message(stack):
    response = stack.http().post("/api/v1/runs", json={})
    details = {each["field"]: each["description"] for each in response.json()["error"]["details"]}
    assert response.status_code == 422
    assert details.keys() == {"scenario_id", "target_id", "mode"}
    assert len(set(details.values())) == 3


def test_what_could_not_be_played_is_refused_before_any_spend(desk, model):
    desk.register("pipeline", "workflow", **SOCKET)
    desk.register("phone", "voice_agent", **SOCKET)
    hook = {"url": "http://127.0.0.1:9/", "request_template": {"text": "{{message}}"}}
    desk.register("hook", webhook=hook, sandboxed=True)
    phone = {"target_id": "phone", "target_kind": "voice_agent"}
    for fields, error, why in [
        ({"scenario_id": "nope"}, NotFound, "no scenario"),
        ({"target_id": "nope"}, NotFound, "no agent"),
        ({"target_kind": "workflow"}, Invalid, "is workflow, but this agent is a flow"),
        ({"proxy_model": "gpt-0"}, Invalid, "proxy_model: must be one of"),
        ({"agent_model": "gpt-0"}, Invalid, "agent_model: must be one of"),
        ({"tts_provider": "piper"}, Invalid, "only to a voice run"),
        ({"mode": "voice"}, Invalid, "needs an audio socket"),
        ({"mode": "voice", "target_id": "pipeline", "target_kind": "workflow"}, Invalid, "not a w"),
        ({"target_id": "hook", "agent_model": "gpt-0"}, Invalid, "agent_model: must be one of"),
        (phone, Invalid, "only by voice"),
        ({"target_id": "hook", "agent_prompt": "Be brief."}, Invalid, "agent_prompt: cannot be"),
    ]:
        with pytest.raises(error, match=why):
            desk.create(**fields)
    assert not model.requests
    assert not desk.list().runs


def test_overrides_hold_for_one_run(desk, model):
    run = desk.play(
        agent_prompt="Be terse.",
        agent_model="anthropic/claude-sonnet-5",
        proxy_model="anthropic/claude-opus-5",
        agent_opens=True,
    )
    assert lines(run)[:2] == [AGENT_LINE, "Where is my parcel?"]
    asked = {request.kind: request for request in model.requests}
    assert asked["customer"].body["model"] == run.proxy_model == "claude-opus-5"
    assert asked["agent"].body["model"] == "claude-sonnet-5"
    assert "Be terse." in asked["agent"].text
    model.reset()
    assert lines(desk.play())[0] == "Where is my parcel?"
    assert "Be kind." in model.requests[0].text


def test_a_request_id_makes_one_run(desk):
    first = desk.create(request_id="once")
    assert desk.play(request_id="once").id == first.id
    with pytest.raises(Conflict, match="different run"):
        desk.create(request_id="once", seed=1)
    assert len(desk.list().runs) == 1


def test_an_agent_error_fails_the_run_and_is_never_scored(desk, model):
    model.script = only("agent", Answer("No.", status=400))
    run = desk.play()
    assert (run.status, run.verdict) == (run_pb2.RUN_STATUS_FAILED, 0)
    assert (run.error.stage, lines(run)) == (conversation_pb2.STAGE_AGENT, ["Where is my parcel?"])
    with pytest.raises(Conflict):
        desk.score(run)


def test_a_conversation_that_the_judge_failed_on_is_scored_later_and_only_once(desk, model):
    model.script = only("judge", Answer("No.", status=400))
    failed = desk.play()
    assert failed.status == run_pb2.RUN_STATUS_FAILED
    assert failed.error.stage == conversation_pb2.STAGE_JUDGE
    model.reset()
    run = desk.score(failed)
    assert (run.verdict, lines(run), run.HasField("error")) == (VERDICT_PASS, lines(failed), False)
    assert [request.kind for request in model.requests] == ["judge"]
    with pytest.raises(Conflict):
        desk.score(run)
    with pytest.raises(Conflict, match="too late"):
        desk.cancel(run)


def test_cancelling_hangs_up_on_the_model_and_keeps_what_was_said(desk, model):
    model.script = only("agent", Answer("Late.", delay=600))
    run = desk.create()
    eventually(lambda: model.requests)
    assert desk.get(run).status == run_pb2.RUN_STATUS_RUNNING
    with pytest.raises(Forbidden):
        desk.colleague("member", "max").cancel(run)
    assert desk.cancel(run).status == run_pb2.RUN_STATUS_CANCELLED
    eventually(lambda: model.requests[0].disconnected)
    assert lines(desk.finished(run)) == ["Where is my parcel?"]


def test_another_workspace_finds_nothing_and_a_member_cannot_delete(desk):
    run, stranger = desk.play(), Desk(desk.stack)
    for action in (stranger.get, stranger.finished, stranger.cancel, stranger.delete):
        with pytest.raises(NotFound):
            action(run)
    assert not stranger.list().runs
    member = desk.colleague("member", "max")
    assert member.get(run) == run
    with pytest.raises(Forbidden):
        member.delete(run)


def test_lists_are_paged_newest_first_and_filtered(desk):
    desk.save(id="other")
    made = [desk.sit(scenario_id=name).id for name in ("other", USUAL["scenario_id"], "other")]
    made.append(desk.play().id)
    first = desk.list(page_size=3)
    rest = desk.list(page_size=3, page_token=first.next_page_token)
    assert [run.id for run in (*first.runs, *rest.runs)] == made[::-1]
    assert not rest.next_page_token
    with pytest.raises(Invalid, match="page_token"):
        desk.list(page_token="foo")
    assert (first.runs[0].score.overall_score, lines(first.runs[0])) == (100, [])
    for filters, count in [
        ({"scenario_id": "other"}, 2),
        ({"status": "running"}, 3),
        ({"target_id": "bot"}, 1),
    ]:
        assert len(desk.list(**filters).runs) == count


@pytest.mark.parametrize("finished", [True, False])
def test_after_a_delete_nothing_of_the_run_is_in_any_file(desk, model, finished):
    marker = f"zebra-{desk.workspace}"
    answers = {
        "agent": Answer(f"{marker} " * 2000),
        "customer": Answer(customer_says(marker).text, delay=0 if finished else 600),
    }
    model.script = lambda request: answers.get(request.kind)
    run = desk.create(seed=1, agent_prompt=marker, wait=finished)
    eventually(lambda: any(request.kind == "customer" for request in model.requests))
    assert files_holding(marker, desk.stack.home)
    desk.delete(run)
    if not finished:
        eventually(lambda: model.requests[-1].disconnected)
    assert files_holding(marker, desk.stack.home) == []
    with pytest.raises(NotFound):
        desk.get(run)


def test_a_secret_reaches_no_file(desk, model):
    card = "5555 5555 5555 4444"
    answers = {"agent": Answer(f"Is it {card}?"), "customer": customer_says(f"Yes, {card}.")}
    model.script = lambda request: answers.get(request.kind)
    run = desk.play(seed=1, agent_prompt=f"The card is {card}.")
    assert lines(run)[1:3] == ["Is it [CARD_NUMBER]?", "Yes, [CARD_NUMBER]."]
    desk.finished(desk.say(desk.sit(), f"I see {card}.", finish=True))
    assert files_holding(card, desk.stack.home) == []


def test_masking_does_not_hide_a_broken_rule(desk):
    desk.save(rubric=[{"id": "pin", "must_pass": True, "checks": [{"never_said": "4417"}]}])
    run = desk.finished(desk.say(desk.sit(), "Your PIN is 4417.", finish=True))
    assert run.verdict == VERDICT_FAIL


def test_each_run_reaches_an_endpoint_under_its_own_session(desk):
    with webhook(lambda body: json.dumps([body["session_id"], body["prompt"]])) as spec:
        desk.register("hook", **spec)
        played = [desk.play(target_id="hook", agent_prompt="Hi.") for _ in range(2)]
    (first, prompt), (second, _) = (json.loads(lines(run)[1]) for run in played)
    assert first != second
    assert prompt == "Hi."
