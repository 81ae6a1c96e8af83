import asyncio
import itertools
import subprocess
import sys
import threading

import pytest

from judge_service.scoring.embedded import DEFAULT_SCREEN_MODEL
from service_kit.embedded import entailment, files, speaker
from service_kit.embedded.entailment import Entailment
from service_kit.embedded.speaker import Speaker
from service_kit.embedded.text import sentences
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
    "said",
    [
        ["Ask Dr. J. Rao.", "So do I.", "Why?"],
        ["Shall I book 5 p.m. Tuesday?"],
        ["It is at 5 p.m.", "Is that all?"],
    ],
)
def test_a_sentence_ends_at_a_full_stop_but_not_at_an_abbreviation(said):
    assert sentences(" ".join(said)) == said


@pytest.mark.slow
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match=tmp_path.name):
        Entailment(str(tmp_path)).load()


@pytest.mark.slow
def test_narrowed_positions_save_work_and_leave_the_answers_as_they_were():
    import torch
    from torch.utils.flop_counter import FlopCounterMode
    from transformers import AutoModelForSequenceClassification

    name = DEFAULT_SCREEN_MODEL  # The same design as the large model, in less memory.
    model = Entailment(name)
    tokenizer, ours = entailment._load(name)
    with files.loading(name) as folder:
        stock = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")
    entails = entailment._labels(stock).index("entailment")
    for pair, found in zip(PAIRS, model.infer(PAIRS), strict=True):
        with torch.inference_mode():
            theirs = stock(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0, entails]
        assert found.entail == pytest.approx(theirs.item(), abs=1e-4)

    model.infer(PAIRS[:1])
    stock.requires_grad_(False)  # Else the counter tries to follow the weights' gradients.
    with torch.inference_mode(), FlopCounterMode(display=False) as narrowed:
        ours(**tokenizer(*PAIRS[0], return_tensors="pt"))
    with torch.inference_mode(), FlopCounterMode(display=False) as whole:
        stock(**tokenizer(*PAIRS[0], return_tensors="pt"))
    assert narrowed.get_total_flops() < whole.get_total_flops() / 2


@pytest.mark.slow
def test_a_text_that_is_too_long_is_refused_and_never_cut():
    with pytest.raises(Invalid, match="too long"):
        Entailment().infer([("word " * 600, "It is long.")])
    with pytest.raises(Invalid, match="too long"):
        Speaker().speak("word " * 9000)


@pytest.mark.slow
def test_lines_differ_from_one_another_but_not_from_run_to_run(monkeypatch):
    def lines():
        monkeypatch.setattr(speaker, "_seeds", itertools.count())
        prompt = "Agent: How can I help?\nCustomer:"
        return [Speaker().speak(prompt, stop=["\n"], max_tokens=20).text for _ in range(3)]

    said = lines()
    assert said == lines()
    assert len(set(said)) > 1
    assert "\n" not in "".join(said)
