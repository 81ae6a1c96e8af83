"""The work that every tool is given. Peers import it, so it imports no Sparring."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import aiohttp

CUSTOMER_MODEL = "claude-haiku-5-5"
JUDGE_MODEL = "claude-sonnet-5-5"
NAME = "Imre"
BACKGROUND = "Runs a small bakery, has ordered flour here for years, and has no patience today."
OBJECTIVE = "The agent finds the order, sends a replacement, and gives a delivery day."
CRITERIA = {
    "apology": "The agent apologises for the missing delivery without making excuses.",
    "lookup": "The agent confirms which order is meant before changing anything on it.",
    "cause": "The agent explains what went wrong and invents no company policy.",
    "remedy": "The agent sends a replacement and says on which day it will arrive.",
    "recap": "The agent sums up what happens next and asks whether more is needed.",
}
AGENT_REPLY = (
    "I apologise, that should have reached you on Monday. I have your order open and the carrier "
    "has lost it, so a replacement leaves our warehouse today and will be with you on Thursday."
)
_FILLER = "Clause {}: a late delivery of dry goods is replaced at no charge within two days. "


@dataclass(frozen=True)
class Work:
    conversations: int
    turns: int = 6
    brief_tokens: int = 0
    policy_tokens: int = 0
    warm_up: bool = False
    """Play one conversation first, so that no lazy import or first connection is counted."""
    agent_url: str = ""
    model_url: str = ""

    def situation(self, number: int) -> str:
        story = (
            f"Order {number:05}, ten sacks of flour, is three days late and you want it replaced. "
        )
        return story + _filler(self.brief_tokens)

    def brief(self, number: int) -> str:
        return f"Play {NAME}, a customer writing to support. {BACKGROUND} {self.situation(number)}"

    @property
    def policy(self) -> str:
        return _filler(self.policy_tokens)

    def as_argument(self) -> str:
        return json.dumps(asdict(self))


def _filler(tokens: int) -> str:
    return "".join(map(_FILLER.format, range(tokens)))[: tokens * 4]


class Agent:
    """The agent under test, over HTTP, on one connection pool for each event loop."""

    def __init__(self, url: str) -> None:
        self._url = f"{url}/chat/completions"
        self._sessions: dict[object, aiohttp.ClientSession] = {}

    async def reply(self, messages: Sequence[object]) -> str:
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            self._sessions[loop] = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        body = {"model": "support", "messages": messages}
        async with self._sessions[loop].post(self._url, json=body) as response:
            return str((await response.json())["choices"][0]["message"]["content"])


def drive(play: Callable[[Work, Agent, int], int]) -> None:
    """`play` runs so many conversations, and returns how many of them passed."""
    work = Work(**json.loads(sys.argv[1]))
    agent = Agent(work.agent_url)
    if work.warm_up:
        play(work, agent, 1)
    cpu, started = time.process_time(), time.perf_counter()
    passed = play(work, agent, work.conversations)
    measured = {"cpu": time.process_time() - cpu, "wall": time.perf_counter() - started}
    Path("result.json").write_text(json.dumps({"passed": passed, **measured}))


def together(one: Callable[[int], Awaitable[bool]], count: int) -> int:
    """For a tool with no batch runner of its own."""

    async def everything() -> int:
        return sum(await asyncio.gather(*map(one, range(count))))

    return _runner.run(everything())


_runner = asyncio.Runner()
