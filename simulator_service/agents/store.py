"""Each workspace's agents and their versions. What it returns still holds credentials."""

from collections.abc import Callable

import sqlalchemy as sa

from service_kit.storage.database import Database
from sparring.contract.errors import Conflict, NotFound, quoted
from sparring.v1.agent_pb2 import Agent, AgentSpec, AgentVersion

metadata = sa.MetaData()

agents = sa.Table(
    "agents",
    metadata,
    sa.Column("workspace", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

versions = sa.Table(
    "agent_versions",
    metadata,
    sa.Column("workspace", sa.Text, primary_key=True),
    sa.Column("agent_id", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.ForeignKeyConstraint(
        ["workspace", "agent_id"], ["agents.workspace", "agents.id"], ondelete="CASCADE"
    ),
)


class AgentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, workspace: str, agent: Agent, spec: AgentSpec, note: str) -> Agent:
        agent.live_version_id = _version_id(1)
        agent.create_time.GetCurrentTime()
        row = {"workspace": workspace, "id": agent.id, "body": agent.SerializeToString()}
        insert = self._database.insert(agents).values(row).on_conflict_do_nothing()

        def create(connection: sa.Connection) -> Agent:
            if not connection.scalar(insert.returning(agents.c.id)):
                raise Conflict(f"There is already an agent {quoted(agent.id)}.")
            agent.versions.append(_add_version(connection, workspace, agent.id, spec, note))
            return agent

        return await self._database.write(create)

    async def add_version(
        self, workspace: str, agent_id: str, spec: AgentSpec, note: str
    ) -> AgentVersion:
        def add(connection: sa.Connection) -> AgentVersion:
            _agent(connection, workspace, agent_id, lock=True)
            return _add_version(connection, workspace, agent_id, spec, note)

        return await self._database.write(add)

    async def all(self, workspace: str) -> list[Agent]:
        """Without their versions."""
        query = sa.select(agents.c.body).filter_by(workspace=workspace).order_by(agents.c.id)
        return await self._database.read(lambda c: list(map(Agent.FromString, c.scalars(query))))

    async def get(self, workspace: str, agent_id: str) -> Agent:
        def get(connection: sa.Connection) -> Agent:
            agent = _agent(connection, workspace, agent_id)
            query = _versions(workspace, agent_id).order_by(versions.c.number)
            agent.versions.extend(map(AgentVersion.FromString, connection.scalars(query)))
            return agent

        return await self._database.read(get)

    async def version(
        self, workspace: str, agent_id: str, version_id: str = ""
    ) -> tuple[Agent, AgentVersion]:
        """An agent, and the version named or else the live one."""

        def find(connection: sa.Connection) -> tuple[Agent, AgentVersion]:
            agent = _agent(connection, workspace, agent_id)
            wanted = version_id or agent.live_version_id
            return agent, _version(connection, workspace, agent_id, wanted)

        return await self._database.read(find)

    async def promote(self, workspace: str, agent_id: str, version_id: str) -> Agent:
        def promote(connection: sa.Connection, agent: Agent) -> None:
            _version(connection, workspace, agent_id, version_id)
            if version_id != agent.live_version_id:
                agent.earlier_live_version_ids.append(agent.live_version_id)
                agent.live_version_id = version_id

        return await self._change(workspace, agent_id, promote)

    async def roll_back(self, workspace: str, agent_id: str) -> Agent:
        def roll_back(_connection: sa.Connection, agent: Agent) -> None:
            if not agent.earlier_live_version_ids:
                raise Conflict(f"No version was live before {agent.live_version_id}.")
            agent.live_version_id = agent.earlier_live_version_ids.pop()

        return await self._change(workspace, agent_id, roll_back)

    async def delete(self, workspace: str, agent_id: str) -> None:
        def delete(connection: sa.Connection) -> None:
            _agent(connection, workspace, agent_id, lock=True)
            connection.execute(agents.delete().filter_by(workspace=workspace, id=agent_id))

        await self._database.write(delete)
        await self._database.scrub()

    async def _change(
        self, workspace: str, agent_id: str, change: Callable[[sa.Connection, Agent], None]
    ) -> Agent:
        def update(connection: sa.Connection) -> Agent:
            agent = _agent(connection, workspace, agent_id, lock=True)
            change(connection, agent)
            row = agents.update().filter_by(workspace=workspace, id=agent_id)
            connection.execute(row.values(body=agent.SerializeToString()))
            return agent

        return await self._database.write(update)


def _agent(connection: sa.Connection, workspace: str, agent_id: str, lock: bool = False) -> Agent:
    query = sa.select(agents.c.body).filter_by(workspace=workspace, id=agent_id)
    # PostgreSQL refuses to compare with a NUL, which no id has.
    body = "\0" not in agent_id and connection.scalar(query.with_for_update() if lock else query)
    if not body:
        raise NotFound(f"There is no agent {quoted(agent_id)}.")
    return Agent.FromString(body)


def _versions(workspace: str, agent_id: str) -> sa.Select[bytes]:
    return sa.select(versions.c.body).filter_by(workspace=workspace, agent_id=agent_id)


def _version(
    connection: sa.Connection, workspace: str, agent_id: str, version_id: str
) -> AgentVersion:
    digits = version_id[1:10]
    number = int(digits) if digits.isdecimal() else 0
    body = connection.scalar(_versions(workspace, agent_id).filter_by(number=number))
    if not body or version_id != _version_id(number):
        raise NotFound(f"The agent {quoted(agent_id)} has no version {quoted(version_id)}.")
    return AgentVersion.FromString(body)


def _add_version(
    connection: sa.Connection, workspace: str, agent_id: str, spec: AgentSpec, note: str
) -> AgentVersion:
    owner = {"workspace": workspace, "agent_id": agent_id}
    latest = sa.select(sa.func.max(versions.c.number)).filter_by(**owner)
    number = (connection.scalar(latest) or 0) + 1
    version = AgentVersion(id=_version_id(number), note=note, spec=spec)
    version.create_time.GetCurrentTime()
    row = owner | {"number": number, "body": version.SerializeToString()}
    connection.execute(versions.insert().values(row))
    return version


def _version_id(number: int) -> str:
    return f"v{number}"
