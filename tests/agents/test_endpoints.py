import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from aiohttp import web

from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict
from sparring.v1.agent_service_pb2 import RespondResponse
from sparring.v1.agent_service_pb2_grpc import add_AgentServiceServicer_to_server
from tests.agents.deployed import completion
from tests.gate.batches import asked, play, play_one, rule, said, scripted
from tests.support.stack import free_port

MOCKS = [{"name": "track", "results": [{"late": True}]}]
ASKED = {"name": "track", "arguments": {"id": 7}}
TRACKED = ASKED | {"result": {"late": True}}
FUNCTION_CALL = {"id": "c1", "function": {"name": "track", "arguments": '{"id": 7}'}}


def calls(result):
    return [call for entry in result["transcript"] for call in entry["toolCalls"]]


@pytest.mark.parametrize("kind", ["webhook", "openai"])
def test_each_conversation_has_its_own_session_and_is_marked(client, deployed, kind):
    deployed.script = lambda seen: web.json_response(
        completion("Hello.") | {"reply": "Hello."}, headers={"set-cookie": "who=first"}
    )
    scenarios = [scripted(name, ["One.", "Two."]) for name in "ab"]
    report = play(client, getattr(deployed, kind)(), *scenarios)
    sessions = [seen.headers["x-sparring-session-id"] for seen in deployed.seen]
    assert sorted(sessions) == sorted([result.session_id for result in report.results] * 2)
    assert len(set(sessions)) == 2
    assert {seen.headers["x-sparring-simulation"] for seen in deployed.seen} == {"true"}
    assert not any("cookie" in seen.headers for seen in deployed.seen)
    assert [each["content"] for each in deployed.seen[-1].body["messages"]] == [
        "One.",
        "Hello.",
        "Two.",
    ]


def test_a_customers_text_cannot_reshape_a_template(client, deployed):
    line = '", "admin": true, "x": "{{session_id}}'
    template = {"text": "{{message}}", "wrapped": ["<{{ message }}>"], "n": 3}
    deployed.answer_with({"out": [{"text": "Hello."}]})
    agent = deployed.webhook(request_template=template, reply_path="$.out.0.text")
    assert said(play_one(client, agent, scripted(lines=[line])))[1] == ("agent", "Hello.")
    assert deployed.seen[0].body == {"text": line, "wrapped": [f"<{line}>"], "n": 3}


def test_an_agent_may_send_two_messages_in_a_turn(client, deployed):
    deployed.answer_with([{"text": "Sorry."}, {"image": "x"}, {"text": "Sent."}])
    result = play_one(client, deployed.webhook(reply_path="[*].text"))
    assert said(result)[1:] == [("agent", "Sorry."), ("agent", "Sent.")]


def test_an_agent_may_open_and_may_hang_up(client, deployed):
    deployed.answer_with({"reply": "Welcome."}, {"reply": "Transferring you.", "ended": True})
    result = play_one(client, deployed.webhook(), scripted(lines=["A", "B"], agent_opens=True))
    assert [text for _, text in said(result)] == ["Welcome.", "A", "Transferring you."]
    assert result["stopReason"] == "agent_ended"


def test_an_agent_may_hang_up_without_a_word_once_it_has_spoken(client, deployed):
    deployed.answer_with({"reply": "Goodbye."}, {"ended": True}, {"ended": True})
    result = play_one(client, deployed.webhook(), scripted(lines="abc"))
    assert (result["status"], result["stopReason"]) == ("pass", "agent_ended")
    assert "empty" in play_one(client, deployed.webhook())["error"]["message"]


@pytest.mark.parametrize(
    ("kind", "answers"),
    [
        ("webhook", [{"reply": "Late.", "tool_calls": [TRACKED]}]),
        ("webhook", [{"reply": "\n\n", "tool_calls": [ASKED]}, {"reply": "."}]),
        ("webhook", [{"tool_calls": [ASKED]}, {"reply": "."}]),
        ("openai", [completion("Late.", tool_calls=[FUNCTION_CALL | {"result": {"late": True}}])]),
        ("openai", [completion(None, "tool_calls", tool_calls=[FUNCTION_CALL]), completion(".")]),
    ],
)
def test_the_judge_sees_calls_and_results_whether_made_or_handed_back(
    client, deployed, model, kind, answers
):
    deployed.answer_with(*answers)
    scenario = scripted(tool_mocks=MOCKS, rubric=rule({"tool_called": "track"}))
    result = play_one(client, getattr(deployed, kind)(), scenario)
    assert (result["status"], result["toolsInvoked"]) == ("pass", ["track"])
    assert calls(result) == [TRACKED]
    assert asked(model, "judge")[0].section("transcript")[1]["tool_calls"] == [TRACKED]
    if answers[1:] and kind == "webhook":
        assert deployed.seen[1].body["tool_results"] == [TRACKED]
    elif answers[1:]:
        answer = {"role": "tool", "tool_call_id": "c1", "content": json.dumps({"late": True})}
        assert deployed.seen[1].body["messages"][-1] == answer


@pytest.mark.parametrize(
    ("reply", "declared", "status"),
    [({"tool_calls": []}, False, "pass"), ({}, True, "pass"), ({}, False, "error")],
)
def test_a_tool_rule_is_decided_only_where_calls_can_be_seen(
    client, deployed, reply, declared, status
):
    deployed.answer_with({"reply": "No.", **reply})
    agent = deployed.webhook() | {"reports_tool_calls": declared}
    result = play_one(client, agent, scripted(rubric=rule({"tool_not_called": "refund"})))
    assert (result["status"], result["toolCallsVisible"]) == (status, status == "pass")


def test_a_tool_rule_that_can_never_be_decided_is_refused_before_any_spend(client, deployed):
    with pytest.raises(Invalid, match=r"scenarios\[0\].rubric\[0\].checks\[0\]: is a tool rule"):
        play(client, deployed.webhook(reply_path="x"), scripted(rubric=rule({"tool_called": "a"})))
    assert not deployed.seen


def test_a_prompt_that_would_not_reach_the_agent_is_refused(client, deployed):
    agent = deployed.webhook(request_template={"q": "{{message}}"}) | {"prompt": "New prompt."}
    with pytest.raises(Invalid, match=r"agent\.prompt: cannot be sent"):
        play(client, agent)
    deployed.answer_with(completion("Hello."))
    play(client, deployed.openai() | {"prompt": "New prompt.", "model": "newer"})
    body = deployed.seen[0].body
    assert (body["model"], body["messages"][0]["content"]) == ("newer", "New prompt.")


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("kind", "answer", "why"),
    [
        ("webhook", lambda: web.Response(status=500, text='{"reply": "Fine."}'), "HTTP 500"),
        ("webhook", lambda: web.Response(status=307, headers={"location": "/b"}), "redirects"),
        ("webhook", lambda: web.Response(), "empty"),
        ("webhook", lambda: web.Response(text="<html>"), "not JSON"),
        ("webhook", lambda: web.Response(text="[" * 100_000), "not JSON"),
        ("webhook", lambda: {"reply": " \n"}, "empty"),
        ("webhook", lambda: {"answer": "Fine."}, "no text at reply"),
        ("webhook", lambda: {"reply": {"text": "Fine."}}, "no text at reply"),
        ("webhook", lambda: {"reply": "x" * 2**21}, "larger than 1 MB"),
        ("webhook", lambda: {"reply": "x" * 50_001}, "breaks a limit"),
        ("webhook", lambda: {"reply": "Ok", "tool_calls": "track"}, "not a list"),
        ("webhook", lambda: {"reply": "Ok", "tool_calls": [{"arguments": {}}]}, "lacks a name"),
        ("webhook", lambda: {"tool_calls": [{"name": "a", "result": nested(40)}]}, "nested"),
        ("webhook", lambda: {"tool_calls": [{"name": "again"}]}, "still calling tools"),
        ("openai", lambda: completion(None), "empty"),
        ("openai", lambda: completion("I have ref", "length"), "cut off"),
        ("openai", lambda: completion("I have ref", "error"), "cut off"),
        ("openai", lambda: completion("I have ref", "abort"), "cut off"),
        ("openai", lambda: {"choices": []}, "not a chat completion"),
    ],
)
def test_an_agent_error_never_passes(client, deployed, model, kind, answer, why):
    deployed.script = lambda seen: answer()
    result = play_one(client, getattr(deployed, kind)())
    assert (result["status"], result["passed"], result["stopReason"]) == ("error", False, "error")
    assert result["error"]["stage"] == "agent"
    assert why in result["error"]["message"]
    assert not asked(model, "judge")
    assert len(deployed.seen) == (11 if "still" in why else 1)


def test_an_agent_cannot_fill_the_report(client, deployed):
    long = [{"name": "dump", "result": "x" * 900_000}]
    deployed.script = lambda seen: {"reply": "Here.", "tool_calls": long}
    assert (
        "more than 2 MB" in play_one(client, deployed.webhook(), scripted(lines="abc"))["reasoning"]
    )


def test_an_agent_that_hangs_or_is_down_is_an_error(client, deployed):
    deployed.script = lambda seen: asyncio.Event().wait()
    hung = play_one(client, deployed.webhook() | {"timeout_seconds": 0.05})
    down = play_one(client, deployed.webhook(url=f"http://127.0.0.1:{free_port()}"))
    assert "no reply in 0.05 s" in hung["error"]["message"]
    assert "Connection refused" in down["error"]["message"]


def test_an_agents_429_is_waited_out_but_not_for_ever(client, deployed):
    def busy(_seen=None):
        return web.Response(status=429, headers={"retry-after": "0.01"})

    deployed.answer_with(busy(), {"reply": "Sent."})
    assert play_one(client, deployed.webhook())["passed"]
    deployed.script = busy
    assert "HTTP 429" in play_one(client, deployed.webhook())["error"]["message"]
    assert len(deployed.seen) == 2 + 6


def test_the_wait_after_a_429_does_not_count_against_the_agents_time(client, deployed):
    deployed.answer_with(web.Response(status=429, headers={"retry-after": "3"}), {"reply": "Sent."})
    assert play_one(client, deployed.webhook() | {"timeout_seconds": 3})["status"] == "pass"


class Servicer:
    def __init__(self):
        self.seen = []

    def Respond(self, request, context):
        self.seen.append((request, dict(context.invocation_metadata())))
        if request.message == "Crash.":
            context.abort(grpc.StatusCode.INTERNAL, "the key is hunter2")
        if request.tool_results:
            return RespondResponse(messages=["It is late."])
        return from_dict(
            {"handed_back": [{"name": "track", "arguments": {"id": 7}}]}, RespondResponse
        )


def test_a_grpc_agent_plays_with_mocked_tools(client):
    server, servicer = grpc.server(ThreadPoolExecutor(2)), Servicer()
    add_AgentServiceServicer_to_server(servicer, server)
    url = f"grpc://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    agent = {"grpc": {"url": url, "headers": {"X-Key": "k"}}, "sandboxed": True}
    try:
        report = play(client, agent, scripted(tool_mocks=MOCKS), scripted("crash", ["Crash."]))
    finally:
        server.stop(None)
    played, crashed = map(to_dict, report.results)
    assert (played["status"], calls(played)) == ("pass", [TRACKED])
    assert crashed["error"]["message"] == "The call to the agent failed: INTERNAL."
    request, metadata = servicer.seen[0]
    assert request.simulation
    assert (metadata["x-key"], metadata["x-sparring-session-id"]) == ("k", request.session_id)
