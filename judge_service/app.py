"""Puts the judge together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from judge_service.calls.service import call_service
from judge_service.panel import Panel
from judge_service.scoring.scorer import Scorer
from judge_service.service import JudgeService
from judge_service.settings import JudgeSettings
from service_kit.access.ledger import Ledger
from service_kit.models.backends import open_model
from service_kit.serving.endpoint import Service
from service_kit.serving.process import App
from sparring.v1 import judge_service_pb2


@asynccontextmanager
async def build(settings: JudgeSettings, _ledger: Ledger) -> AsyncIterator[App]:
    async with AsyncExitStack() as stack:
        panel = Panel(settings, await stack.enter_async_context(open_model(settings)))
        scorer = Scorer(panel.examiners)
        services = [
            Service.of(judge_service_pb2, JudgeService(scorer, panel.listing)),
            await stack.enter_async_context(call_service(settings, scorer)),
        ]
        yield App(services, preload=panel.preload)
