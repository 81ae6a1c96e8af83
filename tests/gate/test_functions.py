"""The gate from Python, with a plain function as the agent."""

import json
import threading

import pytest

from sparring.contract.errors import Invalid, NotFound
from sparring.contract.to_json import to_dict
from sparring.gate import explain, simulate, simulate_async
from sparring.v1.simulation_report_pb2 import SimulationReport
from sparring.v1.simulation_service_pb2 import PlayAgentRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.gate.batches import request, rule, scripted

ECHO = {"scenarios": [scripted(lines=["ping", "pong"], rubric=rule({"said": "pong"}))]}


@pytest.fixture(autouse=True)
def _remote(stack, monkeypatch):
    monkeypatch.setenv("SPARRING_URL", stack.url)
    monkeypatch.setenv("SPARRING_API_KEY", stack.key())


async def async_echo(message):
    return message


class Echo:
    async def __call__(self, history, temperature=0):
        return ["Heard:", history[-1]["content"]]


@pytest.mark.parametrize(
    "agent",
    [
        lambda messages: messages[-1]["content"],
        lambda session_id, transcript: {"reply": transcript[-1].content},
        async_echo,
        Echo(),
    ],
)
def test_a_function_gets_what_its_parameters_name(agent):
    report = simulate(ECHO, agent)
    assert report.gate.passed, explain(report)


async def test_batches_can_share_a_client(stack):
    async with stack.async_client() as client:
        report = await simulate_async(ECHO, async_echo, client=client, trials=2)
    assert (report.gate.passed, report.summary.conversations) == (True, 2)
    assert report.agent.description == "test_functions.py:async_echo"


def test_a_failure_is_explained_by_its_checks_and_lines():
    explained = explain(simulate(ECHO, lambda message: "Go away."))
    assert explained.startswith("Gate failed. 0 of 1 scenario passed")
    assert '✗ The agent says "pong".' in explained
    assert "#4 agent: Go away." in explained


def test_a_function_can_hand_a_call_back_to_the_mocks():
    def agent(tool_results):
        return tool_results[0]["result"] if tool_results else {"tool_calls": [{"name": "track"}]}

    mocks = [{"name": "track", "results": ["It is late."]}]
    (result,) = simulate({"scenarios": [scripted(tool_mocks=mocks)]}, agent).results
    assert (result.tools_invoked, result.transcript[-1].content) == (["track"], "It is late.")


def test_a_function_that_misbehaves_spoils_only_its_own_scenario():
    released = threading.Event()
    ways = {
        "ZeroDivisionError": lambda: 1 / 0,
        "SystemExit": lambda: exit(0),
        "StopIteration": lambda: next(iter(())),
        "empty": lambda: None,
        "must be text": lambda: 42,
        "Unicode": lambda: "\ud800",
        "not only reply": lambda: {"text": "Hello."},
        "not a list": lambda: {"reply": "Hello.", "tool_calls": "track"},
        "breaks a limit": lambda: {"reply": "Hello.", "tool_calls": [{"name": ""}]},
        "larger than 1 MB": lambda: "x" * 2**25,
        "no reply in": released.wait,
        "healthy": lambda: "Hello.",
    }
    suite = {"scenarios": [scripted(name) for name in ways], "agent": {"timeout_seconds": 3}}
    *spoiled, healthy = simulate(suite, lambda scenario_id: ways[scenario_id]()).results
    released.set()
    assert healthy.passed
    for result in spoiled:
        assert not result.passed
        assert result.id in result.error.message
    assert "test_functions.py:" in spoiled[0].error.message


def test_a_parameter_that_cannot_be_given_is_refused_at_once(model):
    with pytest.raises(Invalid, match="takes 'database'"):
        simulate(ECHO, lambda message, database: message)
    assert not model.requests


def test_a_caller_that_stops_answering_gets_errors_not_a_wait(client):
    only = iter([PlayAgentRequest(simulate=request(None))])
    *_, last = SimulationServiceStub(client.channel).PlayAgent(only)
    assert last.report.results[0].error.message == "The caller stopped answering."


@pytest.fixture
def suite_file(tmp_path):
    def write(agent):
        (tmp_path / "stand_in.py").write_text("def reply(message): return message")
        (path := tmp_path / "suite.json").write_text(json.dumps(ECHO | {"agent": agent}))
        return path

    return write


def test_the_suites_own_agent_never_plays_for_the_one_that_was_asked_for(suite_file):
    suite = suite_file({"python": "stand_in.py:reply"})
    with pytest.raises(NotFound, match="no agent 'ada'"):
        simulate(suite, agent_id="ada")
    report = simulate(suite)
    assert simulate(suite, rejudge=report).agent == report.agent
    with pytest.raises(Invalid, match="plays no agent"):
        simulate(suite, async_echo, rejudge=report)


@pytest.mark.parametrize(
    ("agent", "visible"),
    [({}, True), ({"python": "gone.py:reply"}, True), ({"webhook": {"url": "${GONE}"}}, False)],
)
def test_what_the_suite_says_of_a_function_holds_for_the_one_that_is_given(
    suite_file, agent, visible
):
    report = simulate(suite_file(agent | {"reports_tool_calls": True}), async_echo)
    assert report.results[0].tool_calls_visible == visible


@pytest.mark.parametrize(
    "call",
    [
        {"name": "refund", "arguments": {"order": "7"}, "result": "ok"},
        {"id": "a", "function": {"name": "refund", "arguments": '{"order": "7"}'}, "result": "ok"},
        {"id": "a", "name": "refund", "args": {"order": "7"}, "output": "ok"},
        {"type": "tool_use", "name": "refund", "input": {"order": "7"}, "result": "ok"},
    ],
)
def test_a_function_and_a_webhook_report_calls_alike(call, deployed):
    reply = {"reply": "Done.", "tool_calls": [call]}
    deployed.script = lambda seen: reply
    suite = {"scenarios": [scripted()]}
    for report in (simulate(suite, lambda: reply), simulate(suite | {"agent": deployed.webhook()})):
        (made,) = report.results[0].transcript[1].tool_calls
        assert to_dict(made) == {"name": "refund", "arguments": {"order": "7"}, "result": "ok"}


@pytest.mark.parametrize("field", [{"trials": 3}, {"confirm_failures": False}, {"agent_id": "a"}])
def test_what_only_playing_can_do_is_refused_with_rejudge(suite_file, field):
    with pytest.raises(Invalid, match=f"{next(iter(field))} cannot go with rejudge"):
        simulate(suite_file({}), rejudge=SimulationReport(), **field)
