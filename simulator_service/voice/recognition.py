"""Speech to text, by Whisper in 8 bits. What it cannot make out is never passed over."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from service_kit.embedded.files import loading
from service_kit.embedded.speaker import converted
from service_kit.embedded.worker import in_worker
from service_kit.usage import charge
from simulator_service.voice.audio import MODEL_RATE, Samples, loudness, resampled, to_floats
from simulator_service.voice.detection import Classifier, Silero
from simulator_service.voice.timeline import Span
from simulator_service.voice.track import Track
from sparring.contract.errors import ModelFailed
from sparring.v1.usage_pb2 import Usage

Recognise = Callable[[Samples], str | None]
"""The words in up to 30 s of speech at the models' rate, or None if unsure. It blocks."""

UNCLEAR = "[unclear]"
MURMUR = 1.0
"""The seconds that a cough, an "mm-hm" or a false start may last."""
_LONGEST_PIECE = 20
_PADDING = 0.15
# People say about 14 a second. Far fewer means that the model skipped some of the speech.
_FEWEST_CHARACTERS_PER_SECOND = 1.5
# Whisper's own marks of a failed decoding: guessing, and repeating itself.
_LOWEST_LOG_PROBABILITY, _HIGHEST_COMPRESSION = -1.0, 2.4
_SURE_OF_LANGUAGE = 0.8


class Whisper:
    """One speaker's recogniser: it keeps to the first language that it is sure of. It blocks."""

    def __init__(self, model: str) -> None:
        self._whisper = _load(model)
        self._language = None if self._whisper.model.is_multilingual else "en"

    def __call__(self, samples: Samples) -> str | None:
        sound = to_floats(samples)
        if self._language is None:
            language, chance, _ = self._whisper.detect_language(sound)
            self._language = language if chance >= _SURE_OF_LANGUAGE else None
        segments, _ = self._whisper.transcribe(
            sound,
            language=self._language or "en",
            temperature=0,
            without_timestamps=True,
            # Otherwise a piece that it doubts is dropped without a word.
            no_speech_threshold=None,
        )
        texts = []
        for segment in segments:
            guessed = segment.avg_logprob < _LOWEST_LOG_PROBABILITY
            if guessed or segment.compression_ratio > _HIGHEST_COMPRESSION:
                return None
            texts.append(segment.text.strip())
        return " ".join(texts)


class Transcriber:
    """Writes down one speaker."""

    def __init__(self, model: str, recognise: Recognise) -> None:
        self._model = model
        self._recognise = recognise

    async def words(self, track: Track, speech: Sequence[Span], may_miss: float = 0) -> str:
        """What is not understood is an error, unless `speech` is under `may_miss` seconds."""
        voiced = sum(span.seconds for span in speech)
        sound = _without_silences(track, speech)
        texts = []
        for piece in _pieces(sound, track.rate):
            text = await in_worker(partial(self._hear, piece, track.rate)) or ""
            charge(self._model, Usage(model_calls=1, cost_cents=0))
            fewest = _FEWEST_CHARACTERS_PER_SECOND * voiced * len(piece) / len(sound)
            understood = sum(map(str.isalnum, text)) > fewest
            if not understood and voiced > may_miss:
                raise ModelFailed(
                    f"{self._model} could not make out what the agent said between "
                    f"{speech[0].start:.1f} s and {speech[-1].end:.1f} s, so it cannot be scored."
                )
            texts.append(text if understood else UNCLEAR)
        return " ".join(texts)

    def _hear(self, sound: Samples, rate: int) -> str | None:
        return self._recognise(resampled(sound, rate, MODEL_RATE))


def ears(model: str) -> tuple[Classifier, Transcriber]:
    """What finds one speaker's speech, and what writes it down. It blocks while they load."""
    transcriber = Transcriber(model, Whisper(model))
    return Silero(), transcriber


def _without_silences(track: Track, speech: Sequence[Span]) -> Samples:
    """Whisper invents words for a long one."""
    parts, reached = [], 0.0
    for start, end in speech:
        parts.append(track.between(max(reached, start - _PADDING), end + _PADDING))
        reached = end + _PADDING
    return np.concatenate(parts)


def _pieces(sound: Samples, rate: int) -> Iterator[Samples]:
    """As much at a time as Whisper takes, parted at the quietest tenth of a second."""
    longest, step = _LONGEST_PIECE * rate, rate // 10
    while len(sound) > longest:
        places = range(longest // 2, longest * 9 // 10, step // 2)
        _, cut = min((loudness(sound[at - step // 2 : at + step // 2]), at) for at in places)
        yield sound[:cut]
        sound = sound[cut:]
    yield sound


@cache
def _load(model: str) -> Any:
    with loading(model) as folder:
        from faster_whisper import WhisperModel

        # Given the tokenizer, it has no reason to look for one on the hub.
        files = {name: folder / name for name in ("tokenizer.json", "preprocessor_config.json")}
        files |= {file.name: file for file in converted(folder).iterdir()}
        return WhisperModel(
            model,
            device="cpu",
            compute_type="int8",
            cpu_threads=min(4, os.cpu_count() or 1),
            files={name: file.read_bytes() for name, file in files.items()},
        )
