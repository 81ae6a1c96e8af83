"""One side of a call, laid out on the call's clock as a listener would hear it."""

from simulator_service.voice.audio import AUDIBLE, Samples, from_pcm, loudness
from simulator_service.voice.timeline import Span

JITTER = 0.06
"""Sound that is no later than this carries on from the sound before it, with no click."""
_SAMPLE_BYTES = 2


class Track:
    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._data = bytearray()

    @property
    def end(self) -> float:
        return len(self._data) / _SAMPLE_BYTES / self.rate

    def add(self, samples: Samples, at: float) -> Span:
        """Play `samples` from `at`, or after what is still playing then."""
        if at > self.end and (at - self.end > JITTER or not self.is_audible(self.end - 0.02)):
            self.fill(at)
        start = self.end
        self._data += samples.tobytes()
        return Span(start, self.end)

    def fill(self, until: float) -> None:
        """Settle the time up to `until` as silence, where nothing has come for it."""
        self._data += bytes(max(0, self._offset(until) - len(self._data)))

    def cut(self, at: float) -> None:
        del self._data[self._offset(at) :]

    def between(self, start: float, end: float) -> Samples:
        first, last = self._offset(start), self._offset(end)
        return from_pcm(self._data[first:last].ljust(last - first, b"\0"))

    def is_audible(self, since: float) -> bool:
        return loudness(self.between(since, self.end)) > AUDIBLE

    def _offset(self, seconds: float) -> int:
        return max(0, round(seconds * self.rate)) * _SAMPLE_BYTES
