"""A workspace's saved scenarios, and `ScenarioService`."""

import re

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from service_kit.access.roles import MANAGE_RUNS
from service_kit.context import current_call
from service_kit.rubrics import check_decidable
from service_kit.storage.columns import Erasable
from service_kit.storage.database import Database
from simulator_service.scenarios.catalog import Catalog
from simulator_service.scenarios.disclosure import without_hidden
from sparring.contract.connection import MAX_REQUEST_BYTES
from sparring.contract.errors import Invalid, NotFound, quoted
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.scenario_service_pb2 import (
    DeleteSavedScenarioRequest,
    GetSavedScenarioRequest,
    ListSavedScenariosRequest,
    ListSavedScenariosResponse,
    SaveScenarioRequest,
)

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")  # It must fit in a URL's path.
_PAGE_SIZE = 100
_PAGE_BYTES = MAX_REQUEST_BYTES // 4

_saved = sa.Table(
    "saved_scenarios",
    sa.MetaData(),
    sa.Column("workspace", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("scenario", Erasable),
)


class Library:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database = database
        self._catalog = catalog

    async def find(self, workspace: str, scenario_id: str) -> Scenario:
        """A saved scenario or a preset, whole. A preset added later does not displace the first."""
        return await self._saved(workspace, scenario_id) or self._catalog.get(scenario_id)

    async def save_scenario(self, request: SaveScenarioRequest) -> Scenario:
        scenario, workspace = request.scenario, current_call().caller.workspace
        if not _ID.fullmatch(scenario.id):
            raise Invalid.field("scenario.id", "must be letters, digits, dots, dashes, underscores")
        if scenario.id in self._catalog and not await self._saved(workspace, scenario.id):
            raise Invalid.field("scenario.id", "is a preset's; choose another")
        facts = {fact.id for fact in scenario.hidden_facts}
        check_decidable(scenario.rubric, facts, tool_calls_visible=True, path="scenario.rubric")

        content = {"scenario": scenario.SerializeToString()}
        upsert = (
            self._database.insert(_saved)
            .values(workspace=workspace, id=scenario.id, **content)
            .on_conflict_do_update(index_elements=_saved.primary_key, set_=content)
        )
        await self._database.write(lambda connection: connection.execute(upsert))
        return scenario

    async def get_saved_scenario(self, request: GetSavedScenarioRequest) -> Scenario:
        if not (scenario := await self._saved(current_call().caller.workspace, request.id)):
            raise _unknown(request.id)
        return _as_shown(scenario)

    async def list_saved_scenarios(
        self, request: ListSavedScenariosRequest
    ) -> ListSavedScenariosResponse:
        size = request.page_size or _PAGE_SIZE
        query = (
            sa.select(_saved.c.scenario)
            .where(_saved.c.workspace == current_call().caller.workspace)
            .where(_saved.c.id > request.page_token)
            .order_by(_saved.c.id)
            .limit(size + 1)
        )
        page, room = ListSavedScenariosResponse(), _PAGE_BYTES
        for stored in await self._database.read(lambda connection: connection.scalars(query).all()):
            room -= len(stored)
            if len(page.scenarios) == size or (page.scenarios and room < 0):
                page.next_page_token = page.scenarios[-1].id
                break
            page.scenarios.append(_as_shown(Scenario.FromString(stored)))
        return page

    async def delete_saved_scenario(self, request: DeleteSavedScenarioRequest) -> Empty:
        delete = _saved.delete().where(_named(current_call().caller.workspace, request.id))
        if not await self._database.write(lambda connection: connection.execute(delete).rowcount):
            raise _unknown(request.id)
        await self._database.scrub()
        return Empty()

    async def _saved(self, workspace: str, scenario_id: str) -> Scenario | None:
        query = sa.select(_saved.c.scenario).where(_named(workspace, scenario_id))
        stored = await self._database.read(lambda connection: connection.scalar(query))
        return Scenario.FromString(stored) if stored else None


def _named(workspace: str, scenario_id: str) -> sa.ColumnElement[bool]:
    return (_saved.c.workspace == workspace) & (_saved.c.id == scenario_id)


def _as_shown(scenario: Scenario) -> Scenario:
    return scenario if MANAGE_RUNS in current_call().caller.scopes else without_hidden(scenario)


def _unknown(scenario_id: str) -> NotFound:
    return NotFound(f"There is no saved scenario {quoted(scenario_id)}.")
