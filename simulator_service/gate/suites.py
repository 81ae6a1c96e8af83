"""`SuiteService`."""

import sqlalchemy as sa
from google.protobuf.empty_pb2 import Empty

from service_kit.context import current_call
from service_kit.storage.database import Database
from simulator_service.gate.cases import Scenarios, cases_of
from simulator_service.gate.settings import GateSettings
from sparring.contract.errors import NotFound, quoted
from sparring.v1.suite_service_pb2 import (
    DeleteSuiteRequest,
    GetSuiteRequest,
    ListSuitesRequest,
    ListSuitesResponse,
    Suite,
)

suites = sa.Table(
    "suites",
    sa.MetaData(),
    sa.Column("workspace", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
)


class SuiteService:
    def __init__(self, settings: GateSettings, database: Database, library: Scenarios) -> None:
        self._settings = settings
        self._database = database
        self._library = library

    async def save_suite(self, suite: Suite) -> Suite:
        workspace = current_call().caller.workspace
        await cases_of(suite, workspace, self._library, self._settings)
        suite.name = suite.name or suite.id
        content = {"body": suite.SerializeToString()}
        upsert = (
            self._database.insert(suites)
            .values(workspace=workspace, id=suite.id, **content)
            .on_conflict_do_update(index_elements=suites.primary_key, set_=content)
        )
        await self._database.write(lambda connection: connection.execute(upsert))
        return suite

    async def get_suite(self, request: GetSuiteRequest) -> Suite:
        query = sa.select(suites.c.body).where(_ours(), suites.c.id == request.suite_id)
        if not (body := await self._database.read(lambda connection: connection.scalar(query))):
            raise _unknown(request.suite_id)
        return Suite.FromString(body)

    async def list_suites(self, _request: ListSuitesRequest) -> ListSuitesResponse:
        query = sa.select(suites.c.body).where(_ours()).order_by(suites.c.id)

        def listed(connection: sa.Connection) -> ListSuitesResponse:
            response = ListSuitesResponse()
            for suite in map(Suite.FromString, connection.scalars(query)):
                suite.ClearField("scenarios")
                response.suites.append(suite)
            return response

        return await self._database.read(listed)

    async def delete_suite(self, request: DeleteSuiteRequest) -> Empty:
        delete = suites.delete().where(_ours(), suites.c.id == request.suite_id)
        if not await self._database.write(lambda connection: connection.execute(delete).rowcount):
            raise _unknown(request.suite_id)
        await self._database.scrub()
        return Empty()


def _ours() -> sa.ColumnElement[bool]:
    return suites.c.workspace == current_call().caller.workspace


def _unknown(suite_id: str) -> NotFound:
    return NotFound(f"There is no suite {quoted(suite_id)}.")
