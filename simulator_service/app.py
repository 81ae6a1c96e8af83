"""Puts the simulator together."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from pathlib import Path
from typing import Any

from service_kit.access.ledger import Ledger
from service_kit.models.backends import open_model
from service_kit.serving.endpoint import Service
from service_kit.serving.process import App
from service_kit.storage.database import Database
from simulator_service.agents.factory import AgentFactory
from simulator_service.agents.registry import AgentRegistryService
from simulator_service.agents.store import AgentStore
from simulator_service.customer.casting import Casting
from simulator_service.gate.planner import Planner
from simulator_service.gate.service import SimulationService
from simulator_service.gate.suites import SuiteService
from simulator_service.judge import Judge
from simulator_service.practice import PracticeService
from simulator_service.runs.lineup import Lineup
from simulator_service.runs.wiring import open_runs
from simulator_service.scenarios.catalog import Catalog
from simulator_service.scenarios.library import Library
from simulator_service.settings import SimulatorSettings
from simulator_service.voice.phone import Phone
from simulator_service.voice.service import RecordingService
from simulator_service.workspace import WorkspaceService
from sparring.contract.connection import Address
from sparring.v1 import (
    agent_registry_service_pb2,
    call_service_pb2,
    judge_service_pb2,
    practice_service_pb2,
    recording_service_pb2,
    run_service_pb2,
    scenario_service_pb2,
    simulation_service_pb2,
    suite_service_pb2,
    workspace_service_pb2,
)


@asynccontextmanager
async def build(settings: SimulatorSettings, ledger: Ledger) -> AsyncIterator[App]:
    async with AsyncExitStack() as stack:
        hold = stack.enter_async_context
        database = stack.enter_context(closing(_open_database(settings)))
        model = await hold(open_model(settings))
        channel = await hold(Address.parse(settings.judge_url).async_channel())
        judge = Judge(
            channel, settings.judge_token.get_secret_value() if settings.judge_token else None
        )

        catalog = Catalog(settings.presets_dir)
        library = Library(database, catalog)
        casting = Casting(settings, model)
        agents = AgentStore(database)
        factory = await hold(aclosing(AgentFactory(settings, model, casting.models)))

        planner = Planner(settings, agents, factory, library, casting, judge, model)
        suites = SuiteService(settings, database, library)
        lineup = Lineup(casting, agents, factory, Phone(settings))
        runs = await hold(open_runs(settings, database, library, lineup, judge, ledger.record))

        services = [
            Service.of(practice_service_pb2, PracticeService(catalog, casting, judge)),
            Service.of(scenario_service_pb2, library),
            Service.of(agent_registry_service_pb2, AgentRegistryService(agents, factory)),
            Service.of(simulation_service_pb2, SimulationService(planner, suites)),
            Service.of(suite_service_pb2, suites),
            Service.of(run_service_pb2, runs),
            Service.of(recording_service_pb2, RecordingService(settings)),
            Service.of(workspace_service_pb2, WorkspaceService(ledger)),
            judge.relay(judge_service_pb2),
            judge.relay(call_service_pb2),
        ]
        yield App(services, _pages(settings), casting.preload)


def _open_database(settings: SimulatorSettings) -> Database:
    migrations = Path(__file__).with_name("migrations")
    return Database("simulator", settings.database_url_for("simulator"), migrations)


def _pages(settings: SimulatorSettings) -> Sequence[Any]:
    if settings.http_port is None:
        return ()
    from simulator_service.web.routes import studio_routes  # Brings in Starlette.

    return studio_routes()
