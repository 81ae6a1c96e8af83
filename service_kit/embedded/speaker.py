"""A small chat model that continues a text, in 8 bits on CTranslate2."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from service_kit.embedded.files import loading
from service_kit.embedded.text import inert
from service_kit.embedded.worker import checkpoint
from sparring.contract.errors import Invalid

DEFAULT_SPEAKER_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

# Each line is sampled afresh, yet a new process that is asked the same things says the same.
_seeds = itertools.count()


@dataclass(frozen=True, slots=True)
class Speech:
    text: str
    """Without the stop string."""
    finished: bool
    """False if the token cap cut it off."""
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True, slots=True)
class Speaker:
    """A model by hub id or folder. Its methods block, so call them through `in_worker`."""

    model: str = DEFAULT_SPEAKER_MODEL

    def load(self) -> None:
        """Download, convert and load the model now, rather than at its first use."""
        _load(self.model)

    def speak(
        self,
        prompt: str | Sequence[Mapping[str, str]],
        *,
        stop: Sequence[str] = (),
        max_tokens: int = 80,
        temperature: float = 0.7,
    ) -> Speech:
        """Continue a raw text, or answer a chat of `{"role", "content"}` messages."""
        tokenizer, generator, window = _load(self.model)
        import ctranslate2

        tokens = _tokens(tokenizer, prompt)
        if len(tokens) + max_tokens > window:
            raise Invalid(
                f"A prompt of {len(tokens)} tokens is too long for the embedded model, "
                f"which has room for {window - max_tokens}."
            )
        checkpoint()
        ctranslate2.set_random_seed(next(_seeds))
        steps = generator.generate_tokens(
            tokens,
            max_length=max_tokens,
            sampling_topk=40,
            sampling_topp=0.9,
            sampling_temperature=temperature,
        )
        ids: list[int] = []
        text, finished = "", False
        with closing(steps):
            for step in steps:
                checkpoint()
                ids.append(step.token_id)
                text = tokenizer.decode(ids, skip_special_tokens=True)
                ends = [text.index(mark) for mark in stop if mark in text]
                if finished := bool(ends) or step.token_id == tokenizer.eos_token_id:
                    text = text[: min(ends, default=None)]
                    break
        return Speech(text, finished, len(tokens), len(ids))


def _tokens(tokenizer: Any, prompt: str | Sequence[Mapping[str, str]]) -> list[str]:
    special = tokenizer.all_special_tokens
    if isinstance(prompt, str):
        ids = tokenizer.encode(inert(prompt, special), verbose=False)
    else:
        chat = [{**message, "content": inert(message["content"], special)} for message in prompt]
        text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        ids = tokenizer.encode(text, add_special_tokens=False, verbose=False)
    return list(tokenizer.convert_ids_to_tokens(ids))


@cache
def _load(model: str) -> tuple[Any, Any, int]:
    with loading(model) as folder:
        import ctranslate2
        import torch
        from transformers import AutoConfig, AutoTokenizer

        generator = ctranslate2.Generator(
            str(converted(folder)), compute_type="int8", intra_threads=torch.get_num_threads()
        )
        window = AutoConfig.from_pretrained(folder).max_position_embeddings
        return AutoTokenizer.from_pretrained(folder), generator, window


def converted(folder: Path) -> Path:
    """The 8-bit copy of a model, made once and kept beside the hub's cache."""
    from ctranslate2.converters import TransformersConverter
    from huggingface_hub import cached_assets_path

    files = [(file.resolve(), file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    home = cached_assets_path("sparring", "ctranslate2", "int8")
    target: Path = home / hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    if not target.exists():
        with TemporaryDirectory(dir=home) as scratch:
            draft = Path(scratch, "model")
            converter = TransformersConverter(str(folder), load_as_float16=True)
            converter.convert(str(draft), quantization="int8")
            # The rename makes it appear whole, and fails if another process got there first.
            with suppress(OSError):
                draft.rename(target)
    return target
