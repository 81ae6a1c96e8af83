"""Stand-ins for the three models, in which a tone is a word, and an agent to call."""

import asyncio
import base64
import time
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import numpy as np
from aiohttp import WSMsgType, web

from simulator_service.voice.audio import AUDIBLE, from_mulaw, from_pcm, loudness, to_mulaw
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


@dataclass
class Peer:
    """The agent's end of one call, for a test to drive."""

    request: web.Request
    socket: web.WebSocketResponse
    twilio: bool
    rate: int
    events: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    """When each frame came, and whether it was loud."""
    delays: list = field(default_factory=list)
    """From the customer's last sound to each thing said, by the agent's own clock."""
    marks: dict = field(default_factory=dict)
    stream_sid: str = ""

    async def read(self):
        async for message in self.socket:
            if message.type is WSMsgType.BINARY:
                self._hear(from_pcm(message.data))
                continue
            self.events.append(event := message.json())
            self.stream_sid = event.get("streamSid", "")
            if event["event"] == "media":
                self._hear(from_mulaw(base64.b64decode(event["media"]["payload"])))
            elif event["event"] == "mark":
                self.marks[event["mark"]["name"]] = time.monotonic()

    def _hear(self, samples):
        self.frames.append((time.monotonic(), loudness(samples) > AUDIBLE))

    async def line_begins(self):
        await self._frames(True, 2)

    async def line_ends(self):
        await self.line_begins()
        await self._frames(False, 10)

    async def _frames(self, loud, count):
        while [each for _, each in self.frames[-count:]] != [loud] * count:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    async def say(self, seconds, pitch=HELLO):
        await self.send(tone(seconds, pitch, self.rate))

    async def send(self, samples):
        if last := next((at for at, loud in reversed(self.frames) if loud), None):
            self.delays.append(time.monotonic() - last)
        if self.twilio:
            await self.event("media", payload=base64.b64encode(to_mulaw(samples)).decode())
        else:
            await self.socket.send_bytes(samples.tobytes())

    async def hang_up(self, code=1000):
        """`socket.close` would not wait for the answer, and the reset could overtake the code."""
        await self.socket.send_frame(code.to_bytes(2), WSMsgType.CLOSE)

    async def event(self, kind, **body):
        await self.socket.send_json({"event": kind, "streamSid": self.stream_sid, kind: body})


@asynccontextmanager
async def serving(handler):
    """Yield the host and port of a server on loopback."""
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handler)
    runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def agent_that(behaves, peers, twilio=False, rate=16_000):
    async def take_call(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        peers.append(peer := Peer(request, socket, twilio, 8000 if twilio else rate))

        async def act():
            with suppress(ConnectionError):
                await behaves(peer)

        acting = asyncio.create_task(act())
        await peer.read()
        # A close of the agent's own may still be under way.
        await asyncio.wait([acting], timeout=0.5)
        acting.cancel()
        return socket

    return take_call
