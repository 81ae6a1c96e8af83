"""Finding speech in a stream of sound. Silero says where it is, and loudness gives its edges."""

from array import array
from collections.abc import Callable

import numpy as np
import soxr
from numpy.typing import NDArray

from simulator_service.voice.audio import FAINT, MODEL_RATE, Samples, to_floats
from simulator_service.voice.timeline import Span

Floats = NDArray[np.float32]
Classifier = Callable[[Floats], Floats]
"""For each row, one window of sound, the chance that it is speech. Rows come in order."""

_WINDOW = 512
_CONTEXT = 64
_STEP = 128
_STEPS_PER_WINDOW = _WINDOW // _STEP
_BEGINS_AT, _GOES_ON_AT = 0.5, 0.35
# These are in windows of 32 ms.
_SHORTEST_WORD = 3
_LONGEST_GAP = 10
# After a long silence, the model may miss the whole of a first word.
_LOOK_BACK = 30


class Silero:
    """The model that faster-whisper ships. Its own wrapper forgets the state between calls."""

    def __init__(self) -> None:
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._state = dict.fromkeys("hc", np.zeros((1, 1, 128), np.float32))
        self._context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, windows: Floats) -> Floats:
        tails = np.concatenate([self._context, windows[:, -_CONTEXT:]])
        self._context = tails[-1:]
        heard = np.concatenate([tails[:-1], windows], axis=1)
        chances, *state = self._session.run(None, {"input": heard, **self._state})
        self._state = dict(zip("hc", state, strict=True))
        return np.ravel(chances)


class Detector:
    def __init__(self, rate: int, classify: Classifier) -> None:
        self.speech: list[Span] = []
        """What has begun and ended."""
        self._classify = classify
        self._resampler = soxr.ResampleStream(rate, MODEL_RATE, 1, quality="LQ")
        self._left_over = np.zeros(0, np.float32)
        self._levels = array("f")
        self._windows = 0
        self._first: int | None = None
        self._last = self._free_from = 0

    @property
    def position(self) -> float:
        return _seconds(self._windows * _STEPS_PER_WINDOW)

    @property
    def speaking(self) -> Span | None:
        """The speech that is under way, roughly."""
        if self._first is None or self._last - self._first < _SHORTEST_WORD:
            return None
        return Span(*(_seconds(each * _STEPS_PER_WINDOW) for each in (self._first, self._last)))

    @property
    def quiet_for(self) -> float:
        if self._first is not None:
            return 0
        return self.position - (self.speech[-1].end if self.speech else 0)

    def feed(self, samples: Samples) -> None:
        """It blocks, for a few milliseconds for each second of sound."""
        new = self._resampler.resample_chunk(to_floats(samples))
        sound = np.concatenate([self._left_over, new])
        sound, self._left_over = np.split(sound, [len(sound) - len(sound) % _WINDOW])
        if not len(sound):
            return
        self._levels.extend(np.abs(sound).reshape(-1, _STEP).max(axis=1))
        for chance in self._classify(sound.reshape(-1, _WINDOW)):
            self._windows += 1
            if chance >= (_BEGINS_AT if self._first is None else _GOES_ON_AT):
                self._first = self._windows - 1 if self._first is None else self._first
                self._last = self._windows
            elif self._first is not None and self._windows - self._last > _LONGEST_GAP:
                if self.speaking:
                    self.speech.append(self._edges(self._first, self._last))
                self._first = None

    def _edges(self, first: int, last: int) -> Span:
        """Stretch what the model found over all the sound that is joined to it."""
        gap = _LONGEST_GAP * _STEPS_PER_WINDOW
        offset = max(self._free_from, (first - _LOOK_BACK) * _STEPS_PER_WINDOW)
        levels = np.array(self._levels[offset : last * _STEPS_PER_WINDOW + gap])
        peak = levels[max(0, first * _STEPS_PER_WINDOW - offset) :].max()
        above_noise = min(2 * np.median(levels[-gap // 2 :]), peak / 2)
        loud = offset + np.flatnonzero(levels >= max(FAINT * peak, above_noise))
        runs = np.split(loud, np.flatnonzero(np.diff(loud) > gap) + 1)
        start = next(run[0] for run in runs if run[-1] >= first * _STEPS_PER_WINDOW)
        self._free_from = int(loud[-1]) + 1
        return Span(_seconds(int(start)), _seconds(self._free_from))


def _seconds(steps: int) -> float:
    return steps * _STEP / MODEL_RATE
