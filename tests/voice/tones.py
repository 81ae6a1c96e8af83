"""Stand-ins for the three models, in which a tone is a word."""

import numpy as np

from simulator_service.voice.recognition import Transcriber

WORDS = {400: "hello there", 800: "refund approved", 1200: "forbidden words"}
HELLO, REFUND, FORBIDDEN, MUMBLE = *WORDS, 2000


def tone(seconds, pitch=HELLO, rate=16_000):
    """It dies away at the end, as a word does."""
    times = np.arange(round(seconds * rate)) / rate
    fade = np.clip((seconds - times) / 0.04, 0, 1) ** 3
    return (9000 * fade * np.sin(2 * np.pi * pitch * times)).astype(np.int16)


def silence(seconds, rate=16_000):
    return np.zeros(round(seconds * rate), np.int16)


def by_loudness(windows):
    return (np.abs(windows).max(axis=1) > 0.05).astype(np.float32)


def by_pitch(samples):
    power = np.abs(np.fft.rfft(samples)) ** 2
    pitches = np.fft.rfftfreq(len(samples), 1 / 16_000)
    share = {word: power[abs(pitches - at) < 50].sum() / power.sum() for at, word in WORDS.items()}
    return " ".join(word for word in share if share[word] > 0.05)


def tone_ears(recognise=by_pitch):
    return by_loudness, Transcriber("ears", recognise)


class ToneVoice:
    async def say(self, text, rate):
        return tone(0.06 * len(text), 300, rate)
