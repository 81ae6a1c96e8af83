"""How audio is framed on an agent's WebSocket: plain PCM, or Twilio Media Streams."""

import base64
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, Protocol

import jiter

from simulator_service.conversation import AgentFailed
from simulator_service.voice.audio import Samples, from_mulaw, from_pcm, to_mulaw
from sparring.v1.agent_pb2 import AUDIO_DIALECT_TWILIO, AudioSocket

FRAME = 0.02
"""The seconds of sound in each message that we send."""
_DEFAULT_RATE = 16_000
_LONGEST_MARK = 1000


@dataclass(frozen=True, slots=True)
class Clear:
    """Drop the audio that has not been played yet."""


@dataclass(frozen=True, slots=True)
class Mark:
    """Say when the audio sent so far has been played."""

    name: str


class Dialect(Protocol):
    rate: int

    def opening(self) -> list[str]: ...

    def frame(self, samples: Samples) -> str | bytes: ...

    def played(self, mark: Mark) -> str: ...

    def closing(self) -> list[str]: ...

    def read(self, message: str | bytes) -> Samples | Mark | Clear | None:
        """What the agent's message means, if anything. Raises `AgentFailed`."""


def dialect_of(socket: AudioSocket, session_id: str) -> Dialect:
    if socket.dialect == AUDIO_DIALECT_TWILIO:
        marks = {"sparring_simulation": "true", "sparring_session_id": session_id}
        return Twilio({**socket.parameters, **marks})
    return Pcm(socket.sample_rate or _DEFAULT_RATE)


class Pcm:
    """Binary messages are sound. Of text messages, only Twilio's `clear` and `mark` count."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._half_sample = b""

    def opening(self) -> list[str]:
        return []

    def frame(self, samples: Samples) -> bytes:
        return samples.tobytes()

    def played(self, mark: Mark) -> str:
        return json.dumps({"event": "mark", "mark": {"name": mark.name}})

    def closing(self) -> list[str]:
        return []

    def read(self, message: str | bytes) -> Samples | Mark | Clear | None:
        if isinstance(message, str):
            with suppress(LookupError, TypeError, ValueError):
                return _command(jiter.from_json(message.encode()))
            return None
        data = self._half_sample + message
        whole = len(data) - len(data) % 2
        self._half_sample = data[whole:]
        return from_pcm(data[:whole])


class Twilio:
    """Twilio's end of a bidirectional stream, in which counters are strings."""

    rate = 8000

    def __init__(self, parameters: dict[str, str]) -> None:
        self._parameters = parameters
        self._stream = _sid("MZ")
        self._call = {"accountSid": _sid("AC"), "callSid": _sid("CA")}
        self._messages = count(1)
        self._chunks = count(1)

    def opening(self) -> list[str]:
        start = {
            **self._call,
            "streamSid": self._stream,
            "tracks": ["inbound"],
            "mediaFormat": {"encoding": "audio/x-mulaw", "sampleRate": self.rate, "channels": 1},
            "customParameters": self._parameters,
        }
        connected = {"event": "connected", "protocol": "Call", "version": "1.0.0"}
        return [json.dumps(connected), self._event("start", start)]

    def frame(self, samples: Samples) -> str:
        chunk = next(self._chunks)
        media = {
            "track": "inbound",
            "chunk": str(chunk),
            "timestamp": str(round((chunk - 1) * FRAME * 1000)),
            "payload": base64.b64encode(to_mulaw(samples)).decode(),
        }
        return self._event("media", media)

    def played(self, mark: Mark) -> str:
        return self._event("mark", {"name": mark.name})

    def closing(self) -> list[str]:
        return [self._event("stop", self._call)]

    def read(self, message: str | bytes) -> Samples | Mark | Clear | None:
        if isinstance(message, bytes):
            raise AgentFailed("The agent sent a binary message. Is its dialect pcm, not twilio?")
        try:
            event = jiter.from_json(message.encode())
            if event["event"] not in ("media", "mark", "clear"):
                return None
            if event.get("streamSid") != self._stream:
                raise AgentFailed("The agent sent a message without this call's streamSid.")
            return _command(event) or from_mulaw(base64.b64decode(event["media"]["payload"]))
        except (LookupError, TypeError, ValueError):
            raise AgentFailed("The agent sent a message that Twilio would not take.") from None

    def _event(self, name: str, body: object) -> str:
        number = str(next(self._messages))
        event = {"event": name, "sequenceNumber": number, name: body, "streamSid": self._stream}
        return json.dumps(event)


def _command(event: Any) -> Mark | Clear | None:
    if event["event"] == "mark":
        name = event["mark"]["name"]
        if not isinstance(name, str) or len(name) > _LONGEST_MARK:
            raise ValueError
        return Mark(name)
    return Clear() if event["event"] == "clear" else None


def _sid(prefix: str) -> str:
    return prefix + secrets.token_hex(16)
