"""Does one text imply another? Natural-language inference on PyTorch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from service_kit.embedded.files import loading
from service_kit.embedded.text import inert
from service_kit.embedded.worker import checkpoint
from sparring.contract.errors import Invalid

DEFAULT_ENTAILMENT_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

# About a second's work for a large model, which is how long a cancellation can wait.
_BATCH_TOKENS = 512


@dataclass(frozen=True, slots=True)
class Inference:
    """Probabilities. A model with two labels never contradicts."""

    entail: float
    contradict: float
    tokens: int


@dataclass(frozen=True, slots=True)
class Entailment:
    """A model by hub id or folder. Its methods block, so call them through `in_worker`."""

    model: str = DEFAULT_ENTAILMENT_MODEL

    def load(self) -> None:
        """Download and load the model now, rather than at its first use."""
        _load(self.model)

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Read each (premise, hypothesis). A pair too long for the model is `Invalid`."""
        if not pairs:
            return []
        tokenizer, network = _load(self.model)
        import torch

        special = tokenizer.all_special_tokens
        encoded = [
            tokenizer(*(inert(text, special) for text in pair), verbose=False) for pair in pairs
        ]
        lengths = [len(pair["input_ids"]) for pair in encoded]
        limit = min(tokenizer.model_max_length, network.config.max_position_embeddings)
        if max(lengths) > limit:
            raise Invalid(
                f"A passage of {max(lengths)} tokens is too long for the embedded model, "
                f"which reads {limit} at a time."
            )
        found = {}
        for batch in _batches(lengths):
            checkpoint()
            inputs = tokenizer.pad([encoded[index] for index in batch], return_tensors="pt")
            with torch.inference_mode():
                _narrow_positions(network, lengths[batch[-1]])
                rows = network(**inputs).logits.softmax(-1).tolist()
            for index, row in zip(batch, rows, strict=True):
                share = dict(zip(_labels(network), row, strict=True))
                entail, contradict = share["entailment"], share.get("contradiction", 0.0)
                found[index] = Inference(entail, contradict, lengths[index])
        return [found[index] for index in range(len(pairs))]


@cache
def _load(model: str) -> tuple[Any, Any]:
    with loading(model) as folder:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        # 16 bits are quicker on some CPUs, but tip borderline findings, so a score would depend on
        # the machine. 8-bit weights ruin DeBERTa's answers.
        network = AutoModelForSequenceClassification.from_pretrained(folder, dtype="float32")
        if "entailment" not in _labels(network):
            raise ValueError("it is not an entailment model, having no label of that name")
        return AutoTokenizer.from_pretrained(folder), network


def _labels(network: Any) -> list[str]:
    return [name.lower() for _, name in sorted(network.config.id2label.items())]


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indexes, shortest first and grouped so that little of a batch is padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        size = lengths[index] * (len(batch) + 1)
        padding = size - lengths[index] - sum(lengths[member] for member in batch)
        if batch and (size > _BATCH_TOKENS or padding > _BATCH_TOKENS // 8):
            yield batch
            batch = []
        batch.append(index)
    yield batch


def _narrow_positions(network: Any, length: int) -> None:
    """Have DeBERTa score only the distances that fit in `length` tokens, not all 512.

    The answers are the same, and short texts take about 40% less time.
    """
    if network.config.model_type != "deberta-v2" or not network.config.relative_attention:
        return
    encoder = network.deberta.encoder
    table = type(encoder).get_rel_embedding(encoder)
    middle = len(table) // 2
    span = min(length, middle)
    encoder.get_rel_embedding = lambda: table[middle - span : middle + span]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = span
