from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from fake_model import Answer, judge_finds
from sparring.client import Client
from sparring.contract.errors import Conflict, Forbidden, Invalid, ModelFailed, NotFound
from sparring.v1.call_report_pb2 import AgentReport
from sparring.v1.score_pb2 import OUTCOME_MET, OUTCOME_MISSED, VERDICT_FAIL, VERDICT_PASS
from tests.calls.records import CARD, OTHER_CARD, Records, finds, saying
from tests.support.samples import RUBRIC, SCENARIO, TRANSCRIPT, entries
from tests.support.stack import eventually, new_workspace

NEW_RUBRIC = [{"id": "close", "checks": ["The agent offers more help."]}]


def rule(**check):
    return [{"id": "rule", "checks": [check]}]


def test_a_repeat_costs_nothing_and_changes_nothing(records, model):
    first = records.score(agent="Ana", labels={"team": "north"})
    finds(model, met=False)
    again = records.score(agent="Ana", labels={"team": "north"})
    assert (first.reused, again.reused, len(model.requests)) == (False, True, 1)
    again.reused = False
    assert first == again == records.get()
    assert (first.score.verdict, list(first.transcript)) == (VERDICT_PASS, entries())


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"transcript": saying("Go away.")}, "transcript"),
        ({"agent": "Bo"}, "agent"),
        ({"labels": {"team": "south"}}, "labels"),
        ({"started_at": "2026-01-01T00:00:00Z"}, "start time"),
    ],
)
def test_the_same_id_with_other_content_is_a_conflict(records, model, change, named):
    stored = records.score(agent="Ana", labels={"team": "north"})
    with pytest.raises(Conflict, match=named):
        records.score(**change)
    assert (records.get(), len(model.requests)) == (stored, 1)


def test_concurrent_duplicates_pay_once_and_store_once(records, model):
    model.seconds_to_first_token = 0.2
    with ThreadPoolExecutor(8) as pool:
        calls = list(pool.map(lambda _: records.score(), range(8)))
    assert [call.reused for call in calls].count(False) == len(model.requests) == 1
    assert (records.ids(), len(records.get().scorings)) == (["c1"], 1)


def test_a_failed_scoring_stores_nothing_and_can_be_tried_again(records, model):
    model.script = lambda _: Answer("no", status=400)
    with pytest.raises(ModelFailed):
        records.score()
    assert records.ids() == []
    model.reset()
    assert records.score().score.verdict == VERDICT_PASS


def test_a_rescore_keeps_both_scores_and_the_objective(records, model):
    first = records.score().score
    finds(model, met=False)
    call = records.rescore(rubric=NEW_RUBRIC)
    assert [each.original for each in call.scorings] == [first, call.score]
    assert (call.score.verdict, call.score.objective.check) == (VERDICT_FAIL, SCENARIO["objective"])
    assert records.score(rubric=NEW_RUBRIC).reused

    retried = records.score()
    assert (retried.score, retried.scoring, records.get().scoring) == (first, 1, 2)
    assert len(model.requests) == 2


def test_a_rescore_back_to_earlier_terms_stands_and_costs_nothing(records, model):
    first = records.score().score
    finds(model, met=False)
    records.rescore(rubric=NEW_RUBRIC)
    back = records.rescore(rubric=RUBRIC)
    assert (back.scoring, back.score.criteria, back.score.usage.model_calls) == (
        3,
        first.criteria,
        0,
    )
    assert (records.get(), records.ids(verdict="pass"), len(model.requests)) == (back, ["c1"], 2)
    assert records.report().totals[0].tally.calls == 1

    again = records.rescore(rubric=RUBRIC)
    assert (again.reused, len(again.scorings)) == (True, 3)


@pytest.mark.parametrize(
    "change", [{"threshold": 90}, {"policy": "No refunds."}, {"judge_model": "claude-sonnet-5-6"}]
)
def test_other_terms_are_never_answered_with_the_old_score(records, change):
    assert records.score().score.fingerprint != records.score(**change).score.fingerprint


def test_a_rule_sees_the_secret_that_the_record_does_not(records):
    grading = {"rubric": rule(never_said=CARD[-4:]), "objective": ""}
    call = records.score(transcript=saying(f"It is {CARD}."), **grading)
    assert call.transcript[1].content == "It is [CARD_NUMBER]."
    assert call.score.criteria[0].outcome == OUTCOME_MISSED

    alike_once_masked = records.score(transcript=saying(f"It is {OTHER_CARD}."), **grading)
    assert alike_once_masked.score.criteria[0].outcome == OUTCOME_MET


@pytest.mark.parametrize(
    "check",
    [
        {"never_said": "1111"},
        {"said": "card number"},
        {"tool_not_called": {"name": "pay", "arguments": {"pin": "4417"}}},
    ],
)
def test_a_rescore_refuses_a_rule_that_masking_could_sway(records, check):
    transcript = saying(f"It is {CARD}.")
    transcript[1]["tool_calls"] = [{"name": "pay", "arguments": {"pin": "4417"}}]
    records.score(transcript=transcript)
    with pytest.raises(Invalid, match="masked"):
        records.rescore(rubric=rule(**check))
    assert records.rescore(rubric=rule(tool_called="pay")).score.overall_score == 100


def test_the_customers_secret_does_not_block_a_rule_on_the_agent(records):
    records.score(transcript=saying("Thank you.", customer=f"It is {CARD}."))
    assert records.rescore(rubric=rule(said="thank you")).score.overall_score == 100


def test_a_delete_outlasts_a_scoring_that_is_under_way(records, model):
    records.score()
    model.seconds_to_first_token = 0.3
    with ThreadPoolExecutor(1) as pool:
        pool.submit(records.score, rubric=NEW_RUBRIC)
        eventually(lambda: len(model.requests) == 2)
        records.delete()
    with pytest.raises(NotFound):
        records.get()


def test_a_review_made_during_a_rescore_is_kept(records, model):
    records.score()

    def review_first(request):
        records.review("appeal", note="Too kind.")
        return judge_finds(request)

    model.script = review_first
    assert [review.note for review in records.rescore(rubric=NEW_RUBRIC).reviews] == ["Too kind."]


@pytest.mark.parametrize("odd", ["a\0b", "2027/01/../x y?#%", "x:review", "'; --", "📞" * 200])
def test_any_text_works_as_an_id_agent_label_or_note(either_stack, odd):
    key = either_stack.key()
    records = Records(either_stack.client(key))
    records.score(odd, agent=odd, labels={odd[:100]: odd}, transcript=saying(odd))
    records.review("appeal", odd, note=odd)
    assert records.ids(agent=odd, labels={odd[:100]: odd}) == [odd]
    assert records.report(agent=odd).totals[0].agents[0].agent == odd

    http, path = either_stack.http(key), f"/api/v1/calls/{quote(odd, safe='')}"
    assert http.get(path).json()["reviews"][0]["note"] == odd
    assert http.post(f"{path}:review", json={"action": "acknowledge"}).json()["id"] == odd
    assert (http.delete(path).status_code, http.get(path).status_code) == (200, 404)


def test_http_takes_a_call_and_reports_on_it(stack):
    http = stack.http()
    grading = {"transcript": TRANSCRIPT, "rubric": RUBRIC}
    body = {"callId": "c1", "labels": {"team": "north"}, "scoreRequest": grading}
    assert http.post("/api/v1/calls", json=body).json()["score"]["verdict"] == "pass"
    listed = http.get("/api/v1/calls?labels.team=north&verdict=pass&since=2020-01-01T00:00:00Z")
    assert [call["reviewState"] for call in listed.json()["calls"]] == ["unreviewed"]
    assert "like 2027-01-31T09:00:00Z" in http.get("/api/v1/calls?since=2026-12-01").text
    assert http.get("/api/v1/calls:report?period=month").json()["calls"] == 1
    assert http.post("/api/v1/calls", json=body | {"agent": "Bo"}).status_code == 409


def everything(records):
    return {
        "rescore": lambda: records.rescore(rubric=NEW_RUBRIC),
        "review": lambda: records.review("acknowledge"),
        "get": records.get,
        "delete": records.delete,
        "list": records.page,
        "report": records.report,
        "score": lambda: records.score("c2"),
    }


@pytest.mark.parametrize("door", ["front", "judge"])
@pytest.mark.parametrize(
    "holder", [{"role": "", "scopes": ["sales:simulations:judge"]}, {"role": "member"}]
)
def test_neither_the_simulators_key_nor_a_members_reaches_a_record(stack, door, holder):
    workspace = new_workspace()
    owner = Records(stack.client(stack.key(workspace=workspace)))
    stored = owner.score()
    address = str(getattr(stack.services, door).address)
    with Client(address, stack.key(workspace=workspace, **holder)) as client:
        for attempt in everything(Records(client)).values():
            with pytest.raises(Forbidden):
                attempt()
    assert (owner.ids(), owner.get()) == (["c1"], stored)


def test_another_workspaces_call_is_not_found(records, either_stack):
    stored = records.score()
    stranger = Records(either_stack.client())
    for name in ("rescore", "review", "get", "delete"):
        with pytest.raises(NotFound):
            everything(stranger)[name]()
    assert (stranger.ids(), stranger.report()) == ([], AgentReport())
    assert not stranger.score(transcript=saying("Hello.")).reused
    assert records.get() == stored
