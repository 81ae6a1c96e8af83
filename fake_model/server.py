"""The server. It runs on a thread of its own, so that sync and async tests can both script it."""

import asyncio
import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Self

from aiohttp import web

from fake_model import wire
from fake_model.answers import Answer, Request, usual_answer
from fake_model.billing import PromptCache, tokens
from fake_model.refusals import API_KEY, refusal

Script = Callable[[Request], Answer | None]


class FakeModel:
    def __init__(self, remembers: bool = True) -> None:
        """A benchmark sends too many requests to keep, and turns `remembers` off."""
        self._remembers = remembers
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.reset()

    def reset(self) -> None:
        self.script: Script = lambda _request: None
        """Answers each request. None means the usual answer: a plain line, or full marks."""
        self.requests: list[Request] = []
        self.billed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """Calls and tokens, by model."""
        self.seconds_to_first_token = 0.0
        self.seconds_per_token = 0.0
        self._cache = PromptCache()

    def answer_with(self, *answers: Answer) -> None:
        """Give these in order, then the usual."""
        queue = iter(answers)
        self.script = lambda _request: next(queue, None)

    @property
    def environment(self) -> dict[str, str]:
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": API_KEY}

    def __enter__(self) -> Self:
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        app = web.Application(client_max_size=32 * 2**20)
        app.router.add_post("/v1/messages", self._handle)
        app.router.add_post("/v1/chat/completions", self._handle)
        self._runner = web.AppRunner(
            app, handler_cancellation=True, access_log=None, shutdown_timeout=0.1
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        raw = await http.read()
        request = Request(raw, http.headers, json.loads(raw))
        if self._remembers:
            self.requests.append(request)
        try:
            return await self._answer(http, request)
        except (asyncio.CancelledError, ConnectionError):
            request.disconnected = True
            raise

    async def _answer(self, http: web.Request, request: Request) -> web.StreamResponse:
        is_claude = http.path == "/v1/messages"
        answer = (is_claude and refusal(request)) or self.script(request) or usual_answer(request)
        while answer.held_until and not answer.held_until.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if answer.status != 200:
            await asyncio.sleep(answer.delay)
            return web.json_response(
                wire.error(answer), status=answer.status, headers=answer.headers
            )

        answer = answer.fitted_to(request)
        usage, prefixes = self._cache.bill(request.body)
        usage["output_tokens"] = tokens(answer.text + "".join(map(json.dumps, answer.tool_calls)))
        self.billed[request.body["model"]].update(usage, calls=1)
        await asyncio.sleep(answer.delay + self.seconds_to_first_token)
        self._cache.keep(prefixes)
        reply = (request.body["model"], answer, usage)
        if not request.body.get("stream"):
            await asyncio.sleep(self.seconds_per_token * usage["output_tokens"])
            return web.json_response((wire.message if is_claude else wire.completion)(*reply))

        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(http)
        for index, event in enumerate(
            (wire.message_events if is_claude else wire.completion_events)(*reply)
        ):
            await response.write(event)
            if index:
                await asyncio.sleep(self.seconds_per_token * tokens(" " * wire.PIECE_LENGTH))
        return response
