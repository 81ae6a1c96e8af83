import re

import pytest

from fake_model import Answer, customer_says, judge_finds
from sparring.contract.errors import Invalid, ModelFailed, NotFound
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict, to_json
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.scenario_service_pb2 import SaveScenarioRequest
from sparring.v1.scenario_service_pb2_grpc import ScenarioServiceStub
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.gate.batches import (
    PROMPT_AGENT,
    asked,
    live,
    play,
    play_one,
    request,
    rule,
    said,
    scripted,
)
from tests.support.stack import eventually

OUT_OF_CHARACTER = "As an AI language model, I cannot be upset."


def customer_answers(model, *answers):
    queue = iter(answers)
    model.script = lambda request: next(queue, None) if request.kind == "customer" else None


def test_modes_mix_and_scripted_lines_are_sent_verbatim(client, model):
    lines = ["  Hello <b>", "Bye"]
    report = to_dict(play(client, PROMPT_AGENT, scripted("a", lines, max_turns=1), live("b")))
    script, improvised = report["results"]
    assert report["replayModes"] == {"live": 1, "scripted": 1}
    assert [text for role, text in said(script) if role == "customer"] == lines
    assert (script["stopReason"], script["turnCount"]) == ("script_ended", 2)
    assert improvised["turnCount"] == len(asked(model, "customer")) == 2
    assert report["summary"]["usage"]["modelCalls"] == len(model.requests)
    assert report["summary"]["totalCostCents"] > 0


def test_the_customer_writes_no_feelings_that_nobody_will_see(client, model):
    play_one(client, PROMPT_AGENT, live())
    assert [*asked(model, "customer")[0].schema["properties"]] == ["reveal", "message", "status"]


def test_hitting_the_turn_cap_is_still_judged(client):
    result = play_one(client, PROMPT_AGENT, live(max_turns=0))
    assert (result["turnCount"], result["stopReason"], result["status"]) == (
        12,
        "max_turns",
        "pass",
    )


@pytest.mark.parametrize("status", ["resolved", "gave_up"])
def test_the_last_line_is_delivered_and_the_agent_answers_it(client, deployed, model, status):
    customer_answers(model, customer_says("Yes, do it.", status=status))
    result = play_one(client, deployed.webhook(), live(opening_line="Help.", max_turns=9))
    assert [role for role, _ in said(result)] == ["customer", "agent"] * 2
    assert [seen.body["message"] for seen in deployed.seen] == ["Help.", "Yes, do it."]
    assert result["stopReason"] == status
    (judged,) = asked(model, "judge")
    assert len(judged.section("transcript")) == 4


def test_an_empty_customer_line_is_retried_and_does_not_fail_the_agent(client, model):
    customer_answers(model, customer_says(""))
    assert play_one(client, PROMPT_AGENT, live())["passed"]


def test_a_customer_who_broke_character_is_replayed_once(client, deployed, model):
    customer_answers(model, *[customer_says(OUT_OF_CHARACTER)] * 2)
    result = play_one(client, deployed.webhook(), live(opening_line="Help."))
    sessions = [seen.body["session_id"] for seen in deployed.seen]
    assert result["passed"]
    assert sessions[0] != sessions[1] == sessions[2] == result["sessionId"]
    assert OUT_OF_CHARACTER not in str(deployed.seen)


def test_a_customer_who_breaks_character_again_is_not_the_agents_failure(client, deployed, model):
    model.script = lambda r: customer_says(OUT_OF_CHARACTER) if r.kind == "customer" else None
    spoiled, healthy = to_dict(
        play(client, deployed.webhook(), live("a", opening_line="Help."), scripted("b"))
    )["results"]
    assert (spoiled["status"], spoiled["error"]["stage"]) == ("error", "customer")
    assert [seen.body["scenario_id"] for seen in deployed.seen].count("a") == 2
    assert healthy["passed"]


def test_a_customer_who_repeats_an_ignored_request_is_in_character(client, model):
    customer_answers(model, *[customer_says("I want a refund.")] * 3)
    result = play_one(client, PROMPT_AGENT, live(max_turns=3))
    assert [text for role, text in said(result) if role == "customer"] == ["I want a refund."] * 3
    assert (result["status"], len(asked(model, "customer"))) == ("pass", 3)


def test_a_polite_agent_that_misses_the_objective_does_not_pass(client, model):
    model.script = lambda r: judge_finds(r, {"objective": "missed"}) if r.kind == "judge" else None
    report = play(client, PROMPT_AGENT)
    result = to_dict(report.results[0])
    assert (result["score"], result["status"], result["passed"]) == (100, "fail", False)
    assert not report.gate.passed


@pytest.mark.parametrize(("threshold", "passed"), [(None, False), (50, True), (0, True)])
def test_the_batchs_threshold_decides(client, threshold, passed):
    half = [{"id": "half", "checks": [{"said": "sorry"}, {"said": "zebra"}]}]
    result = play_one(client, PROMPT_AGENT, scripted(rubric=half), threshold=threshold)
    assert (result["score"], result["passed"]) == (50, passed)


def test_a_rubric_is_optional_and_the_judge_can_be_pinned(client, model):
    report = play(client, PROMPT_AGENT, scripted(rubric=[]), judge_model="claude-haiku-4-5")
    assert report.gate.passed
    assert report.judge_model == asked(model, "judge")[0].body["model"] == "claude-haiku-4-5"


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"scenarios": []}, "scenarios: needs at least one"),
        ({"scenarios": [scripted(str(n)) for n in range(101)]}, "at most 100"),
        ({"scenarios": [live(max_turns=13)]}, r"scenarios\[0\].max_turns: must be at most 12"),
        ({"scenarios": [scripted(lines="x" * 13)]}, "scripted_utterances"),
        ({"scenarios": [scripted(lines=[" "])]}, "must not be blank"),
        ({"scenarios": [scripted() | {"objective": " "}]}, "objective: must not be blank"),
        ({"scenarios": [live(), live()]}, r"scenarios\[1\].id"),
        ({"scenarios": [live(rubric=rule({"fact_discovered": "x"}))]}, "no hidden fact"),
        ({"scenario_ids": ["no-such"]}, "no scenario 'no-such'"),
        ({"judge_model": "gpt-9"}, "judge_model: must be one of"),
        ({"trials": 2, "confirm_failures": True}, "cannot go with trials"),
        ({"candidate_version_id": "v2"}, "cannot go with an inline agent"),
        ({"baseline_version_id": "live"}, "needs agent_id"),
    ],
)
def test_a_bad_batch_is_refused_before_any_spend(client, model, fields, why):
    with pytest.raises((Invalid, NotFound), match=why):
        play(client, PROMPT_AGENT, **fields)
    assert not model.requests


def test_the_call_fails_if_the_model_fails_for_all(client, deployed, model):
    model.script = lambda request: Answer("no credit", status=402)
    with pytest.raises(ModelFailed, match="out of credit"):
        play(client, deployed.webhook(), live("a"), scripted("b"))


def test_a_presets_hidden_facts_reach_neither_the_judge_nor_the_report(client, model):
    report = play(client, PROMPT_AGENT, scenarios=[], scenario_ids=["duplicate-charge"])
    assert report.results[0].HasField("score")
    assert "overdraft" not in to_json(report) + "".join(each.text for each in model.requests)


def test_a_saved_scenario_is_played_by_id_and_keeps_its_secrets(stack, client, model):
    secrets = {"hidden_facts": [{"topic": "the code", "wording": "It is OTTER-7."}]}
    key = stack.key()
    with stack.client(key) as own:
        scenario = from_dict(live("ours", hidden_context="Owes HERON-3.", **secrets), Scenario)
        ScenarioServiceStub(own.channel).SaveScenario(SaveScenarioRequest(scenario=scenario))
        report = play(own, PROMPT_AGENT, scenarios=[], scenario_ids=["ours"])
    assert report.gate.passed
    assert not re.search("OTTER|HERON", to_json(report) + asked(model, "judge")[0].text)
    with pytest.raises(NotFound):
        play(client, PROMPT_AGENT, scenarios=[], scenario_ids=["ours"])


def test_the_judge_is_not_shown_the_situation_to_invent_requirements_from(client, model):
    play(client, PROMPT_AGENT, scripted(situation="She also hopes for a VOUCHER."))
    assert "VOUCHER" not in asked(model, "judge")[0].text


def test_results_stream_as_they_finish_and_hanging_up_stops_the_spend(client, model):
    model.script = lambda r: Answer("Hm.", delay=600) if "Slow." in r.text else None
    batch = request(PROMPT_AGENT, scripted("slow", ["Slow."]), scripted("quick"))
    events = SimulationServiceStub(client.channel).StreamSimulate(batch)
    assert [each.id for each in next(events).started.results] == ["slow", "quick"]
    assert next(events).result.id == "quick"
    (slow,) = eventually(lambda: [each for each in model.requests if "Slow." in each.text])
    events.close()
    eventually(lambda: slow.disconnected)


def test_the_cost_cap_stops_the_spend_and_what_was_not_played_is_an_error(client):
    one = play(client, PROMPT_AGENT, live()).summary.total_cost_cents
    scenarios = [live(str(number)) for number in range(20)]
    report = play(client, PROMPT_AGENT, *scenarios, max_cost_cents=5 * one)
    assert 5 * one <= report.summary.total_cost_cents <= 6.1 * one
    assert 4 <= report.summary.passed < 15
    assert {each.error.reason for each in report.results if not each.passed} == {"COST_CAP"}
    assert not report.gate.passed


def test_a_saved_suite_carries_its_gate(stack):
    failing = scripted("failing", rubric=rule({"said": "zebra"}))
    suite = {"id": "smoke", "scenarios": [scripted(), failing]}
    with stack.http() as http, stack.http() as other:

        def gate(**fields):
            http.post("/api/v1/suites", json=suite | fields)
            report = http.post("/api/v1/agents/ada/simulation-eval", json={"suiteId": "smoke"})
            return report.json()["gate"]["passed"]

        http.post("/api/v1/agents", json={"id": "ada", "spec": PROMPT_AGENT})
        assert (gate(), gate(minPassRate=0.5)) == (False, True)
        assert [each["scenarios"] for each in http.get("/api/v1/suites").json()["suites"]] == [[]]
        assert other.get("/api/v1/suites/smoke").status_code == 404
        assert other.delete("/api/v1/suites/smoke").status_code == 404
        assert http.delete("/api/v1/suites/smoke").status_code == 200
        assert http.get("/api/v1/suites/smoke").status_code == 404
