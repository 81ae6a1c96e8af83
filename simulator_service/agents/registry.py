"""`AgentRegistryService`."""

from google.protobuf.empty_pb2 import Empty

from service_kit.context import current_call
from simulator_service.agents.endpoints import hide_credentials
from simulator_service.agents.factory import AgentFactory
from simulator_service.agents.store import AgentStore
from sparring.v1 import agent_registry_service_pb2 as rpc
from sparring.v1.agent_pb2 import AGENT_KIND_FLOW, Agent, AgentVersion


class AgentRegistryService:
    def __init__(self, store: AgentStore, factory: AgentFactory) -> None:
        self._store = store
        self._factory = factory

    async def create_agent(self, request: rpc.CreateAgentRequest) -> Agent:
        self._factory.check(_workspace(), request.spec, "spec.")
        kind = request.kind or AGENT_KIND_FLOW
        agent = Agent(id=request.id, name=request.name or request.id, kind=kind)
        return _shown(await self._store.create(_workspace(), agent, request.spec, request.note))

    async def get_agent(self, request: rpc.GetAgentRequest) -> Agent:
        return _shown(await self._store.get(_workspace(), request.agent_id))

    async def list_agents(self, _request: rpc.ListAgentsRequest) -> rpc.ListAgentsResponse:
        return rpc.ListAgentsResponse(agents=await self._store.all(_workspace()))

    async def delete_agent(self, request: rpc.DeleteAgentRequest) -> Empty:
        await self._store.delete(_workspace(), request.agent_id)
        return Empty()

    async def create_agent_version(self, request: rpc.CreateAgentVersionRequest) -> AgentVersion:
        self._factory.check(_workspace(), request.spec, "spec.")
        version = await self._store.add_version(
            _workspace(), request.agent_id, request.spec, request.note
        )
        hide_credentials(version.spec)
        return version

    async def promote_agent_version(self, request: rpc.PromoteAgentVersionRequest) -> Agent:
        return await self._store.promote(_workspace(), request.agent_id, request.version_id)

    async def roll_back_agent(self, request: rpc.RollBackAgentRequest) -> Agent:
        return await self._store.roll_back(_workspace(), request.agent_id)


def _workspace() -> str:
    return current_call().caller.workspace


def _shown(agent: Agent) -> Agent:
    for version in agent.versions:
        hide_credentials(version.spec)
    return agent
