"""Mono sound as 16-bit samples, and the forms that it travels in."""

import io
from functools import cache

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.int16]

MODEL_RATE = 16_000
"""What both the detector and the recogniser listen at."""
FULL_SCALE = 2**15
AUDIBLE = 100
"""A sample below this, 50 dB under full scale, is silence."""
FAINT = 0.02
"""Speech begins and ends where it crosses this share of its own peak."""

_MULAW = {"format": "RAW", "subtype": "ULAW", "samplerate": 8000}


def from_pcm(data: bytes | bytearray) -> Samples:
    return np.frombuffer(data, "<i2")


def from_mulaw(data: bytes) -> Samples:
    return _mulaw_values()[np.frombuffer(data, np.uint8)]


def to_mulaw(samples: Samples) -> bytes:
    file = io.BytesIO()
    # The encoder negates a sample, and the lowest one has no opposite.
    soundfile.write(file, np.maximum(samples, 1 - FULL_SCALE), **_MULAW)
    return file.getvalue()


def to_wav(left: Samples, right: Samples, rate: int) -> bytes:
    file = io.BytesIO()
    soundfile.write(file, np.column_stack([left, right]), rate, format="WAV", subtype="PCM_16")
    return file.getvalue()


def from_floats(sound: NDArray[np.float32]) -> Samples:
    return np.clip(np.nan_to_num(sound) * FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def to_floats(samples: Samples) -> NDArray[np.float32]:
    return np.divide(samples, FULL_SCALE, dtype=np.float32)


def resampled(samples: Samples, rate: int, new_rate: int) -> Samples:
    return from_floats(soxr.resample(to_floats(samples), rate, new_rate))


def loudness(samples: Samples) -> int:
    return max(int(samples.max(initial=0)), -int(samples.min(initial=0)))


def trimmed(samples: Samples) -> Samples:
    """Without the silence at either end, so that the sound's length is the speech's."""
    threshold = max(AUDIBLE, FAINT * loudness(samples))
    loud = np.flatnonzero((samples > threshold) | (samples < -threshold))
    return samples[loud[0] : loud[-1] + 1] if len(loud) else samples[:0]


@cache
def _mulaw_values() -> Samples:
    codes = io.BytesIO(bytes(range(256)))
    values: Samples = soundfile.read(codes, dtype="int16", channels=1, **_MULAW)[0]
    return values
