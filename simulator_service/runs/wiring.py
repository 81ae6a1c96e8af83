"""Puts the parts of `RunService` together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from service_kit.storage.database import Database
from service_kit.usage import Meter
from simulator_service.judge import Judge
from simulator_service.runs.conversing import Conversing
from simulator_service.runs.dispatch import Dispatcher
from simulator_service.runs.intake import Intake
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.recordings import Recordings
from simulator_service.runs.scoring import Scoring
from simulator_service.runs.service import RunService
from simulator_service.runs.settings import RunSettings
from simulator_service.runs.store import RunStore
from simulator_service.runs.worker import Worker
from simulator_service.scenarios.library import Library


@asynccontextmanager
async def open_runs(
    settings: RunSettings,
    database: Database,
    library: Library,
    lineup: Lineup,
    judge: Judge,
    meter: Meter,
) -> AsyncIterator[RunService]:
    store, recordings = RunStore(database), Recordings(settings)
    converse = Conversing(lineup, recordings, settings.run_seconds)
    worker = Worker(store, converse, Scoring(judge, settings.judge_patience_seconds), meter)
    dispatcher = Dispatcher(settings, store, worker)
    intake = Intake(store, library, lineup, judge, dispatcher)
    if not settings.transient:
        await dispatcher.start()
    try:
        yield RunService(store, intake, lineup, judge, dispatcher, recordings)
    finally:
        await dispatcher.close()
