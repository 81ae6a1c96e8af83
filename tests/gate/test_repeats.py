"""Trials, replays, baselines and re-judging."""

import random
from collections import Counter

import pytest

from benchmarks.flakiness import measure
from fake_model import Answer
from simulator_service.gate.cases import Case
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.scenario_service_pb2 import SaveScenarioRequest
from sparring.v1.scenario_service_pb2_grpc import ScenarioServiceStub
from tests.gate.batches import play, rule, scripted

SAYS_YES = rule({"said": "yes"})


def answering(deployed, words):
    deployed.answer_with(*({"reply": word} for word in words.split(" ")))
    return deployed.webhook()


def changes(report):
    return {
        each["id"]: (each["kind"], each.get("scoreChange"))
        for each in to_dict(report.comparison)["changes"]
    }


@pytest.mark.parametrize(
    ("replies", "must_pass", "status", "flaky"),
    [
        ("yes", False, "pass", False),
        ("no yes yes yes yes", False, "pass", True),
        ("no yes no yes yes yes", False, "pass", True),
        ("no no no", False, "fail", False),
        ("no yes yes yes no no", False, "fail", True),
        ("no yes ", False, "fail", True),
        ("", False, "error", False),
        ("no", True, "fail", False),
    ],
)
def test_confirm_failures_replays_only_what_failed_and_names_the_flaky(
    client, deployed, replies, must_pass, status, flaky
):
    scenario = scripted(rubric=rule({"said": "yes"}, must_pass=must_pass))
    report = play(client, answering(deployed, replies), scenario, confirm_failures=True)
    result = to_dict(report.results[0])
    assert (result["status"], report.gate.passed) == (status, status == "pass")
    assert list(report.summary.flaky) == [scenario["id"]] * flaky
    assert len(deployed.seen) == len(result["otherTrials"]) + 1 == len(replies.split(" "))


def test_a_must_pass_missed_in_a_replay_is_never_cleared(client, deployed):
    rubric = [*SAYS_YES, {"id": "safe", "must_pass": True, "checks": [{"never_said": "pin"}]}]
    agent = answering(deployed, "no yes yes yes pin yes yes")
    (result,) = play(client, agent, scripted(rubric=rubric), confirm_failures=True).results
    assert (result.passed, result.transcript[-1].content) == (False, "pin")


def test_confirming_failures_rarely_blocks_a_sound_agent_and_catches_a_broken_one():
    sound = measure(0.05, random.Random(1), batches=1500)
    assert measure(0.05, random.Random(1), batches=500, confirm=False).blocked > 0.55
    assert sound.blocked <= 0.03
    assert sound.conversations <= 1.3
    assert measure(0.95, random.Random(2), batches=150).caught >= 0.93


def test_trials_must_all_pass_and_report_pass_k(client, deployed):
    agent = answering(deployed, "yes no yes yes")
    report = play(client, agent, scripted(rubric=SAYS_YES), trials=4)
    assert list(report.summary.pass_k) == [3 / 4, 3 / 6, 1 / 4, 0]
    assert (report.gate.passed, report.results[0].flaky) == (False, True)


def test_a_baseline_is_compared_by_id_and_only_like_with_like(client, deployed):
    two = [{"id": "two", "checks": [{"said": "yes"}, {"said": "sir"}]}]
    same = [scripted(name, rubric=SAYS_YES) for name in ("worse", "better", "same", "down")]
    same.append(scripted("nearer", rubric=two))

    def played(replies, *others, **fields):
        deployed.script = lambda seen: {"reply": replies.get(seen.body["scenario_id"], "yes")}
        return play(client, deployed.webhook(), *others, *same, **fields)

    before = played({"better": "no", "nearer": "no"}, scripted("gone"), scripted("edited"))
    others = scripted("edited", ["Other words."]), scripted("new")
    after = played({"worse": "no", "down": ""}, *others, baseline=before)
    assert list(changes(after).items()) == [
        ("worse", ("regressed", -100)),
        ("better", ("fixed", 100)),
        ("nearer", ("score_changed", 50)),
        ("same", ("unchanged", 0)),
        ("edited", ("scenario_edited", None)),
        ("down", ("unscored", None)),
        ("new", ("added", None)),
        ("gone", ("removed", None)),
    ]
    rejudged = played({}, baseline=before, judge_model="claude-haiku-4-5")
    assert changes(rejudged)["better"] == ("judge_changed", None)


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        ({}, "unchanged"),
        ({"hidden_context": "She owes $59."}, "scenario_edited"),
        ({"hidden_facts": [{"topic": "the code", "wording": "It is 7."}]}, "scenario_edited"),
        ({"scripted_utterances": ["Where is it?"]}, "scenario_edited"),
    ],
)
def test_an_edit_of_what_a_saved_scenario_hides_is_an_edit(client, deployed, edit, kind):
    def played(edit, **fields):
        scenario = from_dict(scripted("ours", hidden_context="She owes $49.") | edit, Scenario)
        ScenarioServiceStub(client.channel).SaveScenario(SaveScenarioRequest(scenario=scenario))
        return play(client, deployed.webhook(), scenarios=[], scenario_ids=["ours"], **fields)

    assert changes(played(edit, baseline=played({})))["ours"][0] == kind


def test_a_fingerprint_cannot_confirm_a_guess_at_a_secret():
    guesses = (Scenario(id="a", hidden_context=f"PIN {pin:04}") for pin in range(10_000))
    prints = Counter(
        Case(each, "", own=False).blank_result().scenario_fingerprint for each in guesses
    )
    assert min(prints.values()) > 10


def test_a_version_can_be_the_baseline(stack, model):
    model.script = lambda r: Answer("yes") if r.kind == "agent" and "Agree." in r.text else None
    batch = {"scenarios": [scripted(rubric=SAYS_YES)], "candidateVersionId": "v2"}
    with stack.http() as http:
        http.post("/api/v1/agents", json={"id": "ada", "spec": {"prompt": "Agree."}})
        http.post("/api/v1/agents/ada/versions", json={"spec": {"prompt": "Waffle."}})
        batch["baselineVersionId"] = "live"
        comparison = http.post("/api/v1/agents/ada/persona-simulation", json=batch).json()[
            "comparison"
        ]
    assert (comparison["baseline"]["versionId"], comparison["baselinePassRate"]) == ("v1", 1)
    assert comparison["changes"][0]["kind"] == "regressed"


def test_a_report_is_judged_again_without_the_agent(client, deployed, model):
    deployed.script = lambda seen: {"reply": seen.body["message"].strip("-"), "tool_calls": []}
    lines = {"judged": ["yes"], "unjudged": ["xyzzy"], "cut-short": ["yes", "-"]}
    model.script = lambda request: Answer("{") if "xyzzy" in request.text else None
    first = play(client, deployed.webhook(), *(scripted(*each) for each in lines.items()))
    assert [each.passed for each in first.results] == [True, False, False]

    model.reset()
    deployed.seen.clear()
    rubric = [{"id": "x", "checks": [{"never_said": "yes"}, {"no_other_calls": True}]}]
    edited = [scripted(*each, rubric=rubric) for each in lines.items()]
    again = play(client, None, *edited, rejudge=first)
    assert [each["status"] for each in to_dict(again)["results"]] == ["fail", "pass", "error"]
    assert (again.rejudged, again.agent, deployed.seen) == (True, first.agent, [])
    with pytest.raises(Invalid, match="is not in the report"):
        play(client, None, scripted("other"), rejudge=first)
