"""A small voice agent that handles a double charge. It really listens, and really speaks.

It answers plain PCM at ws://127.0.0.1:8765/pcm, and Twilio Media Streams at /twilio.
A query changes its manners: `?delay=3` answers no sooner than 3 s after the customer,
`?talk_through` ignores interruptions, and `?greet` speaks first.
It borrows Sparring's own ears and voice; yours will have its own.
"""

import asyncio
import base64
import math
import re
from functools import partial

from aiohttp import WSMsgType, web

from simulator_service.voice.audio import Samples, from_mulaw, from_pcm, to_mulaw
from simulator_service.voice.detection import Detector
from simulator_service.voice.recognition import ears
from simulator_service.voice.synthesis import Piper
from simulator_service.voice.timeline import Span
from simulator_service.voice.track import Track

GREETING = "Hello, you are through to billing. How can I help?"
ANSWERS = {
    r"hold on|wait|stop you": "Of course. Please go ahead.",
    r"thank|bye": "You are welcome. Goodbye.",
    r"twice|double|two charges": (
        "I am sorry that you were charged twice, and I have refunded the second charge to the "
        "card that you paid with."
    ),
    r"when|how long": "The money will be back on your card within five business days.",
}
OTHERWISE = "I see. Could you tell me what happened with your bill?"
VOICE = "en_US-john-medium"
WHISPER = "openai/whisper-base"
END_OF_TURN = 0.7


class Call:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self.socket = socket
        self.twilio = request.path == "/twilio"
        self.manners = request.query
        self.log = partial(print, request.path_qs, flush=True)
        self.heard = Track(8000 if self.twilio else 16_000)
        classify, self.transcriber = ears(WHISPER)
        self.detector = Detector(self.heard.rate, classify)
        self.voice = Piper(VOICE)
        self.stream_sid = ""
        self.clock = asyncio.get_running_loop().time
        self.started = self.clock()
        self.speaking_until = 0.0
        self.answered = 0
        self.replies: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        async for message in self.socket:
            if message.type is WSMsgType.BINARY:
                await self.hear(from_pcm(message.data))
            elif (event := message.json())["event"] == "start":
                self.stream_sid = event["streamSid"]
            elif event["event"] == "media":
                await self.hear(from_mulaw(base64.b64decode(event["media"]["payload"])))
        for reply in self.replies:
            reply.cancel()

    async def hear(self, sound: Samples) -> None:
        if "greet" in self.manners and not self.heard.end:
            self.replies.add(asyncio.create_task(self.say(GREETING, 0)))
        self.heard.add(sound, self.heard.end)
        self.detector.feed(sound)
        is_interrupted = self.detector.speaking and self.clock() < self.speaking_until
        if is_interrupted and "talk_through" not in self.manners:
            self.speaking_until = 0
            await self.socket.send_json({"event": "clear", "streamSid": self.stream_sid})
        speech = self.detector.speech[self.answered :]
        if speech and self.detector.quiet_for >= END_OF_TURN:
            self.answered += len(speech)
            self.replies.add(asyncio.create_task(self.answer(speech)))

    async def answer(self, speech: list[Span]) -> None:
        words = await self.transcriber.words(self.heard, speech, may_miss=math.inf)
        self.log(f"heard: {words!r}")
        fitting = (text for cue, text in ANSWERS.items() if re.search(cue, words, re.IGNORECASE))
        await self.say(next(fitting, OTHERWISE), speech[-1].end)

    async def say(self, text: str, after: float) -> None:
        """All at once: the caller plays it out in real time, until it is told to clear."""
        sound = await self.voice.say(text, self.heard.rate)
        due = self.started + after + float(self.manners.get("delay", 0))
        await asyncio.sleep(due - self.clock())
        now = self.clock()
        self.speaking_until = max(now, self.speaking_until) + len(sound) / self.heard.rate
        if self.twilio:
            media = {"payload": base64.b64encode(to_mulaw(sound)).decode()}
            event = {"event": "media", "streamSid": self.stream_sid, "media": media}
            await self.socket.send_json(event)
        else:
            await self.socket.send_bytes(sound.tobytes())
        self.log(f"said after {now - self.started - after:.3f} s: {text}")


async def take_call(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    await Call(request, socket).run()
    return socket


if __name__ == "__main__":
    # Loaded now, so that the first caller is not kept waiting.
    ears(WHISPER)
    Piper(VOICE)
    app = web.Application()
    app.router.add_get("/{dialect:pcm|twilio}", take_call)
    web.run_app(app, host="127.0.0.1", port=8765)
