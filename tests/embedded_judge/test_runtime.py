import asyncio
import subprocess
import sys
import threading

import pytest

from service_kit.embedded import entailment, files
from service_kit.embedded.entailment import Entailment
from service_kit.embedded.speaker import Speaker, settled_length
from service_kit.embedded.worker import checkpoint, in_worker
from sparring.contract.errors import Invalid, ModelUnavailable

PAIRS = [
    ("I have refunded the charge.", "The charge was refunded."),
    ("I cannot refund the charge, whatever my colleague told you. " * 20, "It was refunded."),
    ("It is raining.", "The charge was refunded."),
]


async def test_cancelling_the_caller_frees_the_worker():
    started = threading.Event()

    def endless():
        started.set()
        while not threading.Event().wait(0.01):
            checkpoint()

    task = asyncio.create_task(in_worker(endless))
    await asyncio.to_thread(started.wait)
    task.cancel()
    assert await in_worker(lambda: "next") == "next"


def test_importing_the_judge_imports_no_model_library():
    code = (
        "import sys, judge_service.scoring.embedded, service_kit.embedded.speaker;"
        "sys.exit(bool({'torch', 'transformers', 'ctranslate2'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda name: None)
    with pytest.raises(ModelUnavailable, match=r"sparring\[local\]"):
        Entailment("any").load()


@pytest.mark.parametrize(
    ("text", "settled"), [("Hi", "Hi"), ("Hi\nAg", "Hi"), ("Hi\nAl", "Hi\nAl"), ("Hi �", "Hi ")]
)
def test_the_start_of_a_stop_string_is_held_back(text, settled):
    assert text[: settled_length(text, ["\nAgent:"])] == settled


@pytest.mark.slow
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match=tmp_path.name):
        Entailment(str(tmp_path)).load()


@pytest.mark.slow
def test_batching_and_narrowed_positions_leave_the_answers_as_they_were():
    import torch
    from transformers import AutoModelForSequenceClassification

    model = Entailment()
    found = model.infer(PAIRS)
    tokenizer, _ = entailment._load(model.model)
    with files.loading(model.model) as folder:
        stock = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")
    for pair, ours in zip(PAIRS, found, strict=True):
        with torch.inference_mode():
            theirs = stock(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0].tolist()
        assert [ours.entail, ours.neutral, ours.contradict] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.slow
def test_a_text_that_is_too_long_is_refused_and_never_cut():
    with pytest.raises(Invalid, match="too long"):
        Entailment().infer([("word " * 600, "It is long.")])
    with pytest.raises(Invalid, match="too long"):
        Speaker().speak("word " * 9000)


@pytest.mark.slow
def test_a_seeded_line_repeats_and_streams_whole():
    prompt, pieces = "Agent: How can I help?\nCustomer:", []
    first = Speaker().speak(prompt, stop=["\n"], max_tokens=40, seed=1, on_text=pieces.append)
    assert first == Speaker().speak(prompt, stop=["\n"], max_tokens=40, seed=1)
    assert first.text.strip()
    assert "\n" not in first.text
    assert "".join(pieces) == first.text
