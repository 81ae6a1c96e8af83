"""Calls on a virtual clock, which are the same every time however busy the machine is.

Time stands still while anything can run, and then jumps to the next timer. That needs all work to
be in the loop's sight, so jobs for threads run in place, and calls go over a Unix socket: unlike
TCP, it holds nothing in flight.
"""

import asyncio
import selectors
from functools import partial
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web

from simulator_service.voice import phone, recognition, synthesis, wire
from tests.voice.peer import listening

MODEL_SECONDS = 0.4
"""How long each job takes on the models' thread."""


class _JumpingSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        if not (ready := super().select(0)):
            self.now += timeout
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._jumping = _JumpingSelector()
        super().__init__(self._jumping)

    def time(self):
        return self._jumping.now

    def stall(self, seconds):
        """Let time pass with nothing running."""
        self._jumping.now += seconds

    def run_in_executor(self, executor, job, *arguments):
        async def in_place():
            return job(*arguments)

        return self.create_task(in_place())


async def _in_worker(job):
    await asyncio.sleep(MODEL_SECONDS)
    return job()


def on_virtual_time(agent, caller):
    """Return what `caller()` does, while the handler `agent` takes every call that it makes."""

    async def main():
        dialling = partial(aiohttp.ClientSession, connector=aiohttp.UnixConnector(path))
        patch.setattr(aiohttp, "ClientSession", dialling)
        patch.setattr(wire, "time", SimpleNamespace(monotonic=loop.time))
        for module in (phone, recognition, synthesis):
            patch.setattr(module, "in_worker", _in_worker)
        async with listening(agent, partial(web.UnixSite, path=path)):
            return await caller()

    loop = VirtualLoop()
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        path = f"{folder}/agent"
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(main())
