import json
from dataclasses import replace

import pytest

from fake_model import Answer
from service_kit.models.openai_compatible import OpenAICompatible
from service_kit.models.prompt import Message, Prompt, Tool
from sparring.contract.errors import Invalid
from tests.gate.batches import PROMPT_AGENT, asked, live, play, play_one, scripted

AGENT = PROMPT_AGENT | {"tools": [{"name": "track"}, {"name": "refund"}]}


def agent_answers(model, *answers):
    queue = iter(answers)
    model.script = lambda request: next(queue, None) if request.kind == "agent" else None


def test_mocks_match_on_arguments_and_give_results_in_sequence(client, model):
    mocks = [
        {"name": "track", "results": ["no such parcel"]},
        {"name": "track", "arguments": {"id": 7}, "results": ["late", "lost"]},
    ]
    calls = [("track", {"id": 7, "fast": True}), ("track", {"id": 8}), ("track", {"id": 7})]
    agent_answers(model, Answer(tool_calls=calls), Answer(tool_calls=[calls[0], ("refund", {})]))
    result = play_one(client, AGENT, scripted(tool_mocks=mocks))

    *mocked, unmocked = (c["result"] for entry in result["transcript"] for c in entry["toolCalls"])
    assert mocked == ["late", "no such parcel", "lost", "lost"]
    assert "error" in unmocked
    sent = asked(model, "agent")[-1].body["messages"][-1]["content"]
    assert [(each["tool_use_id"], each["content"]) for each in sent] == [
        ("toolu_0", "lost"),
        ("toolu_1", json.dumps(unmocked)),
    ]


def test_thinking_goes_back_untouched_and_history_is_only_added_to(client, model):
    agent_answers(model, Answer("One moment.", tool_calls=[("track", {})]))
    play(client, AGENT, scripted(lines=["Where is it?", "Thanks."]))
    first, second, third = (each.body["messages"] for each in asked(model, "agent"))
    assert (second[:1], third[:3]) == (first, second)
    assert second[1]["content"] == [
        {"type": "thinking", "thinking": "", "signature": "fake"},
        {"type": "text", "text": "One moment."},
        {"type": "tool_use", "id": "toolu_0", "name": "track", "input": {}},
    ]


def test_an_empty_reply_after_a_tool_result_is_not_sent_back(client, model):
    agent_answers(model, Answer("Tracking it.", tool_calls=[("track", {})]), Answer(""))
    assert play(client, AGENT, scripted(lines=["Where is it?", "Thanks."])).gate.passed
    messages = asked(model, "agent")[-1].body["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant", "user", "user"]


def test_the_customer_never_sees_tool_calls_nor_the_agent_the_brief(client, model):
    agent_answers(model, Answer(tool_calls=[("track", {})]))
    mocks = [{"name": "track", "results": ["WAREHOUSE-9"]}]
    play(client, AGENT, live(tool_mocks=mocks, hidden_context="SECRET-WISH"))
    assert "WAREHOUSE-9" in asked(model, "judge")[0].text
    assert not any("WAREHOUSE-9" in each.text for each in asked(model, "customer"))
    assert not any("SECRET-WISH" in each.text for each in asked(model, "agent"))


def test_a_prompt_agent_can_open(client):
    result = play_one(client, PROMPT_AGENT, scripted(agent_opens=True))
    assert [entry["role"] for entry in result["transcript"]] == ["agent", "customer", "agent"]


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        (PROMPT_AGENT | {"model": "gpt-9"}, r"agent\.model: must be one of"),
        ({"sandboxed": True}, "agent: needs a prompt"),
        ({"socket": {"url": "ws://127.0.0.1:9"}, "sandboxed": True}, "only by voice"),
    ],
)
def test_an_agent_that_cannot_play_is_refused_before_any_spend(client, model, agent, why):
    with pytest.raises(Invalid, match=why):
        play(client, agent)
    assert not model.requests


async def test_an_openai_compatible_model_uses_tools(model):
    model.answer_with(Answer(tool_calls=[("track", {"id": 7})]))
    backend = OpenAICompatible(f"{model.url}/v1", None)
    tools = [Tool("track", "Finds a parcel.", {"type": "object"})]
    prompt = Prompt("m", [], [Message("user", ["Where is it?"])], 100, tools=tools)
    reply = await backend.send(prompt, None)
    answer = Message("user", [], tool_results=[(reply.tool_uses[0].id, "late")])
    await backend.send(replace(prompt, messages=[reply.as_message(), answer]), None)
    await backend.close()

    body = model.requests[1].body
    call, result = body["messages"]
    assert body["tools"][0]["function"]["name"] == "track"
    assert call["tool_calls"][0]["function"] == {"name": "track", "arguments": '{"id": 7}'}
    assert result == {"role": "tool", "tool_call_id": "call_0", "content": "late"}
