"""A deployed agent on loopback, whose answers a test scripts."""

import asyncio
import inspect
import threading
from dataclasses import dataclass

from aiohttp import web


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict


class Deployed:
    """`script(seen)` gives JSON or a `web.Response`, and may be async."""

    def __init__(self):
        self.script = lambda seen: {"reply": "I have sent a new one."}
        self.seen = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def answer_with(self, *answers):
        queue = iter(answers)
        self.script = lambda seen: next(queue)

    def webhook(self, **fields):
        return {"webhook": {"url": self.url, **fields}, "sandboxed": True}

    def openai(self, **fields):
        return {"openai": {"url": f"{self.url}/v1", "model": "m", **fields}, "sandboxed": True}

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application()
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.seen.append(seen := Seen(request.path_qs, headers, await request.json()))
        answer = self.script(seen)
        answer = await answer if inspect.isawaitable(answer) else answer
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)


def completion(content, finish="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return {"choices": [{"message": message, "finish_reason": finish}]}
