"""An open call: the socket, the clock and both tracks. No model runs here, so none can slow it."""

import asyncio
import select
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import NamedTuple

import aiohttp
from aiohttp import WSCloseCode, WSMsgType
from yarl import URL

from simulator_service.conversation import AgentFailed
from simulator_service.voice.audio import to_wav
from simulator_service.voice.dialects import FRAME, Clear, Dialect, Mark
from simulator_service.voice.timeline import Span, Timeline
from simulator_service.voice.track import JITTER, Track

_CONNECT_SECONDS = 15
_SEND_SECONDS = 10
_CLOSE_SECONDS = 2
_MAX_MESSAGE_BYTES = 2**24
_MAX_MARKS = 20_000
# Turns of the loop: enough to empty a socket's buffer, too few for a flood to hold us up.
_MOST_TURNS_TO_READ = 100
# A long turn may come all at once, in small pieces. A steady flood would starve the other calls.
_BURST_OF_MESSAGES, _MESSAGES_PER_SECOND = 30_000, 500
_BYTES_PER_MESSAGE = 2048
# aiohttp gives 0 for a close that states no code.
_HANG_UPS = (0, WSCloseCode.OK)
_WHILE_OPEN = (WSMsgType.TEXT, WSMsgType.BINARY, WSMsgType.PING, WSMsgType.PONG)
_DROPPED = "The connection to the agent dropped"


class _Pong(NamedTuple):
    data: bytes


_Outgoing = str | bytes | _Pong


class Wire:
    def __init__(self, dialect: Dialect, timeline: Timeline, most_ahead: float) -> None:
        self.customer = Track(dialect.rate)
        self.agent = Track(dialect.rate)
        self.sent_until = 0.0
        """Where the audio that the agent has sent comes to an end."""
        self.hung_up_at: float | None = None
        """When the agent closed the socket in good order."""
        self._dialect = dialect
        self._timeline = timeline
        self._most_ahead = most_ahead
        self._marks: deque[tuple[float, Mark]] = deque()
        self._outbox = list[_Outgoing](dialect.opening())
        self._tasks: list[asyncio.Task[None]] = []
        self._started = self._awake = self._length = 0.0

    @property
    def now(self) -> float:
        return time.monotonic() - self._started

    @property
    def settled(self) -> float:
        """Up to here, nothing that is yet to be read from the socket can change what was heard."""
        return max(0, self._awake - JITTER) if self.hung_up_at is None else self.now

    def check(self) -> None:
        """Raise whatever has broken the call."""
        for task in self._tasks:
            if task.done():
                task.result()

    def wav(self) -> bytes:
        left, right = (track.between(0, self._length) for track in (self.customer, self.agent))
        return to_wav(left, right, self._dialect.rate) if self._length else b""

    @asynccontextmanager
    async def connected(self, url: URL, headers: Mapping[str, str]) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            session = aiohttp.ClientSession(middlewares=[_refuse_redirects])
            socket = await _dial(await stack.enter_async_context(session), url, headers)
            self._started = time.monotonic()
            reading = asyncio.create_task(self._read(socket))
            sending = asyncio.create_task(self._send(socket))
            self._tasks = [reading, sending]
            try:
                yield
            finally:
                self._length = self.hung_up_at or self.now
                sending.cancel()
                # Before the reader is cancelled, which would mark the socket as broken.
                with suppress(TimeoutError, ConnectionError):
                    async with asyncio.timeout(_CLOSE_SECONDS):
                        for message in self._dialect.closing():
                            await socket.send_str(message)
                        await socket.close()
                reading.cancel()
                await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _send(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        """Send each frame as it ends, as a microphone would, and silence when nothing is said."""
        sent, ticked = 0, 0.0
        # A socket that has closed is the reader's to explain.
        with suppress(ConnectionError):
            while True:
                now = self.now
                if (stall := Span(self._awake + 2 * FRAME, now)).seconds > FRAME:
                    self._timeline.stalls.append(stall)
                # One tick behind, to give the reader its turn after a stall.
                self._awake, ticked = ticked, now
                while (sent + 1) * FRAME <= now:
                    frame = self.customer.between(sent * FRAME, (sent + 1) * FRAME)
                    self._outbox.append(self._dialect.frame(frame))
                    sent += 1
                while self._marks and self._marks[0][0] <= now:
                    self._outbox.append(self._dialect.played(self._marks.popleft()[1]))
                messages, self._outbox = self._outbox, []
                await _write(socket, messages)
                await asyncio.sleep(max(0.001, (sent + 1) * FRAME - self.now))

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        count = 0
        while (message := await socket.receive()).type in _WHILE_OPEN:
            count += 1 + len(message.data) // _BYTES_PER_MESSAGE
            if count > _BURST_OF_MESSAGES + _MESSAGES_PER_SECOND * self.now:
                raise AgentFailed("The agent flooded the socket with messages.")
            if message.type is WSMsgType.PING:
                self._outbox.append(_Pong(message.data))
            elif message.type is not WSMsgType.PONG:
                self._take(message.data)
        if message.type is WSMsgType.CLOSE and message.data in _HANG_UPS:
            self.hung_up_at = self.now
        elif message.type is WSMsgType.CLOSE:
            raise AgentFailed(f"{_DROPPED}: it closed the socket with code {message.data}.")
        elif socket.close_code == WSCloseCode.MESSAGE_TOO_BIG:
            raise AgentFailed("The agent sent a message of more than 16 MB.")
        else:
            raise AgentFailed(f"{_DROPPED} {self.now:.1f} s into the call.")

    def _take(self, message: str | bytes) -> None:
        # What waited out a stall of ours must not stay late for the rest of the call.
        arrived = min(self.now, self._awake + 2.5 * FRAME)
        meaning = self._dialect.read(message)
        if isinstance(meaning, Clear):
            if self.agent.is_audible(arrived):
                self._timeline.clears.append(arrived)
            self.agent.cut(arrived)
            self.sent_until = min(self.sent_until, arrived)
            while self._marks:
                self._outbox.append(self._dialect.played(self._marks.popleft()[1]))
        elif isinstance(meaning, Mark):
            self._marks.append((self.agent.end, meaning))
            if len(self._marks) > _MAX_MARKS:
                raise AgentFailed("The agent flooded the socket with marks.")
        elif meaning is not None:
            self.sent_until = self.agent.add(meaning, arrived).end
            if self.sent_until - self.now > self._most_ahead:
                raise AgentFailed(f"The agent sent over {self._most_ahead:g} s of audio ahead.")


async def _write(socket: aiohttp.ClientWebSocketResponse, messages: list[_Outgoing]) -> None:
    """The reader goes first. Many agents hang up without waiting for our answer, and a write
    that fails makes the event loop drop whatever is unread: their last words, and their close.
    """
    turns_left = _MOST_TURNS_TO_READ
    try:
        async with asyncio.timeout(_SEND_SECONDS):
            for each in messages:
                while turns_left and _has_unread(socket):
                    turns_left -= 1
                    await asyncio.sleep(0)
                match each:
                    case _Pong(data):
                        await socket.pong(data)
                    case str():
                        await socket.send_str(each)
                    case bytes():
                        await socket.send_bytes(each)
    except TimeoutError:
        raise AgentFailed("The agent stopped reading from its socket.") from None


def _has_unread(socket: aiohttp.ClientWebSocketResponse) -> bool:
    if (connection := socket.get_extra_info("socket")) is None:
        return False
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(0))


async def _dial(
    session: aiohttp.ClientSession, url: URL, headers: Mapping[str, str]
) -> aiohttp.ClientWebSocketResponse:
    """No failure shows the URL's query or the reply, which may hold the agent's credentials."""
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            # Left to aiohttp, pings would pass the flood limit, and be answered out of turn.
            return await session.ws_connect(
                url, headers=headers, max_msg_size=_MAX_MESSAGE_BYTES, autoping=False
            )
    except aiohttp.WSServerHandshakeError as error:
        why = f"it answered HTTP {error.status}, and opened no WebSocket"
    except aiohttp.ClientSSLError:
        why = "the TLS handshake failed"
    except (aiohttp.ClientError, OSError):
        why = "nothing there took the call"
    raise AgentFailed(f"Cannot reach the agent at {url.origin()}: {why}.")


async def _refuse_redirects(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """`ws_connect` follows them, to hosts that the allow-list never saw, and has no switch."""
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise AgentFailed(
            f"The agent answered HTTP {response.status}, and redirects are not followed."
        )
    return response
