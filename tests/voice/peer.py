"""An agent to call, which does as a test tells it."""

import asyncio
import base64
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from aiohttp import WSMsgType, web

from simulator_service.voice.audio import AUDIBLE, from_mulaw, from_pcm, loudness, to_mulaw
from tests.voice.tones import HELLO, tone

FRAMES_THAT_END_A_LINE = 15


def now():
    return asyncio.get_running_loop().time()


@dataclass
class Peer:
    """The agent's end of one call. `take_call` answers it, and runs `behaves(peer)` meanwhile."""

    behaves: object
    twilio: bool = False
    rate: int = 16_000
    events: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    """When each frame came, and whether it was loud."""
    marks: dict = field(default_factory=dict)
    """When each came back."""
    pongs: list = field(default_factory=list)
    stream_sid: str = ""
    _unheard: asyncio.Queue = field(default_factory=asyncio.Queue)

    async def take_call(self, request):
        self.request, self.socket = request, web.WebSocketResponse(autoping=False)
        await self.socket.prepare(request)

        async def act():
            with suppress(ConnectionError):
                await self.behaves(self)

        acting = asyncio.create_task(act())
        await self._read()
        # A close of the agent's own may still be under way.
        await asyncio.wait([acting], timeout=0.5)
        acting.cancel()
        return self.socket

    async def line_begins(self):
        while not await self._unheard.get():
            pass

    async def line_ends(self):
        await self.line_begins()
        quiet = 0
        while quiet < FRAMES_THAT_END_A_LINE:
            quiet = 0 if await self._unheard.get() else quiet + 1

    async def say(self, seconds, pitch=HELLO):
        await self.send(tone(seconds, pitch, self.rate))

    async def send(self, samples):
        if self.twilio:
            await self.event("media", payload=base64.b64encode(to_mulaw(samples)).decode())
        else:
            await self.socket.send_bytes(samples.tobytes())

    async def event(self, kind, **body):
        await self.socket.send_json({"event": kind, "streamSid": self.stream_sid, kind: body})

    async def _read(self):
        async for message in self.socket:
            if message.type is WSMsgType.BINARY:
                self._hear(from_pcm(message.data))
            elif message.type is WSMsgType.PONG:
                self.pongs.append(message.data)
            elif message.type is WSMsgType.TEXT:
                self._take(message.json())

    def _take(self, event):
        self.events.append(event)
        self.stream_sid = event.get("streamSid", "")
        if event["event"] == "media":
            self._hear(from_mulaw(base64.b64decode(event["media"]["payload"])))
        elif event["event"] == "mark":
            self.marks[event["mark"]["name"]] = now()

    def _hear(self, samples):
        is_loud = loudness(samples) > AUDIBLE
        self.frames.append((now(), is_loud))
        self._unheard.put_nowait(is_loud)


@asynccontextmanager
async def listening(handler, site):
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", handler)
    runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
    await runner.setup()
    try:
        await site(runner).start()
        yield runner
    finally:
        await runner.cleanup()


@asynccontextmanager
async def serving(handler):
    """Yield the host and port of a server on loopback."""
    async with listening(handler, partial(web.TCPSite, host="127.0.0.1", port=0)) as runner:
        yield f"127.0.0.1:{runner.addresses[0][1]}"
