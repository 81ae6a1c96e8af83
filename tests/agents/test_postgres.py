import asyncio
from contextlib import closing
from pathlib import Path

import pytest

import simulator_service
from service_kit.storage.database import Database
from simulator_service.agents.store import AgentStore
from sparring.contract.errors import Conflict, NotFound
from sparring.v1.agent_pb2 import Agent, AgentSpec
from tests.support.servers import new_database, postgres

MIGRATIONS = Path(simulator_service.__file__).with_name("migrations")


@pytest.mark.slow
async def test_versions_saved_at_once_each_get_their_own_number():
    spec = AgentSpec(prompt="Be kind.")
    with (
        postgres() as server,
        closing(Database("simulator", new_database(server), MIGRATIONS)) as database,
    ):
        store = AgentStore(database)
        await store.create("acme", Agent(id="ada"), spec, "")
        with pytest.raises(Conflict):
            await store.create("acme", Agent(id="ada"), spec, "")
        await asyncio.gather(*(store.add_version("acme", "ada", spec, "") for _ in range(10)))
        versions = (await store.get("acme", "ada")).versions
        assert [each.id for each in versions] == [f"v{number}" for number in range(1, 12)]

        await store.delete("acme", "ada")
        again = await store.create("acme", Agent(id="ada"), spec, "")
        assert [each.id for each in again.versions] == ["v1"]
        with pytest.raises(NotFound):
            await store.version("acme", "ada\0")
