from dataclasses import replace

import pytest

from fake_model import Answer
from service_kit.models.backends import CLAUDE_MODELS, open_model
from service_kit.models.prompt import Message, Prompt
from service_kit.settings import Settings
from service_kit.usage import tally
from sparring.contract.errors import ModelFailed

PROMPT = Prompt("claude-sonnet-5-5", ["Be brief."], [Message("user", ["Hello."])], max_tokens=50)


class Ear:
    def __init__(self):
        self.heard = ""

    def hear(self, piece):
        self.heard += piece

    def start_over(self):
        self.heard = ""
        return True


@pytest.fixture
def ask(model, monkeypatch):
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)

    async def ask(prompt=PROMPT, ear=None, **settings):
        async with open_model(Settings(openai_base_url=f"{model.url}/v1", **settings)) as opened:
            return await opened.ask(prompt, lambda reply: reply.text, ear)

    return ask


both_backends = pytest.mark.parametrize("backend", ["claude", "openai"])
whole_and_streamed = pytest.mark.parametrize("ear", [None, Ear()], ids=["whole", "streamed"])


@both_backends
async def test_a_streamed_answer_equals_a_whole_one(ask, model, backend):
    model.script = lambda _: Answer("One answer, in more than one piece.")
    ear = Ear()
    with tally() as whole:
        text = await ask(backend=backend)
    with tally() as streamed:
        assert await ask(ear=ear, backend=backend) == text == ear.heard
    assert whole == streamed
    assert whole.output_tokens == 9


@pytest.mark.parametrize("name", CLAUDE_MODELS)
async def test_each_model_is_sent_only_what_it_takes_and_is_priced(ask, model, name):
    with tally() as usage:
        assert await ask(replace(PROMPT, model=name, think=False, effort="low"))
    assert usage.cost_cents > 0
    effort = model.requests[0].body.get("output_config", {}).get("effort")
    assert effort == (None if name == "claude-haiku-4-5" else "low")


async def test_cost_follows_the_price_list(ask, model):
    model.script = lambda _: Answer("four" * 1000)
    with tally() as usage:
        await ask()
    dollars = (usage.input_tokens * 2 + 1000 * 10) / 1e6
    assert usage.cost_cents == pytest.approx(dollars * 100)


async def test_an_unknown_price_is_not_zero(ask):
    with tally() as usage:
        await ask(replace(PROMPT, model="our-own-model"), backend="openai")
        await ask()
    assert usage.unpriced
    assert not usage.HasField("cost_cents")


@whole_and_streamed
@pytest.mark.parametrize(
    ("backend", "stop"),
    [
        *(("openai", stop) for stop in ("max_tokens", "refusal", None)),
        *(("claude", stop) for stop in ("max_tokens", "refusal", "pause_turn", "novel", None)),
        ("claude", "model_context_window_exceeded"),
        ("claude", "schema_enforcement_failed"),
    ],
)
async def test_an_unfinished_answer_is_retried_once_billed_and_never_used(
    ask, model, backend, stop, ear
):
    model.script = lambda _: Answer("Half an ans", stop_reason=stop)
    with tally() as usage, pytest.raises(ModelFailed, match="no usable answer"):
        await ask(ear=ear, backend=backend)
    assert usage.model_calls == len(model.requests) == 2


@both_backends
@pytest.mark.parametrize("status", [429, 500, 529])
async def test_a_passing_failure_is_survived(ask, model, backend, status):
    model.answer_with(Answer(status=status, headers={"retry-after": "0.01"}), Answer("Back."))
    assert await ask(backend=backend) == "Back."


async def test_an_error_in_the_middle_of_a_stream_is_retried(ask, model):
    model.answer_with(Answer("Hal", stream_error="api_error"), Answer("Whole."))
    ear = Ear()
    assert await ask(ear=ear) == ear.heard == "Whole."


@both_backends
async def test_a_refused_key_is_not_retried(ask, model, backend):
    model.script = lambda _: Answer("bad key sk-123", status=401)
    with pytest.raises(ModelFailed, match=r"refused the provider key$"):
        await ask(backend=backend)
    assert len(model.requests) == 1


async def test_a_model_that_hangs_times_out(ask, model):
    model.script = lambda _: Answer(delay=600)
    with pytest.raises(ModelFailed, match="no answer in"):
        await ask(model_timeout_seconds=0.1)


async def test_another_providers_key_is_not_sent_to_a_compatible_server(ask, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    await ask(backend="openai")
    assert "sk-private" not in str(model.requests[0].headers)
