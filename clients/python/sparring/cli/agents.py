"""`sparring agents`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sparring.cli.output import AsJson, out, print_json, print_table, text
from sparring.client import connect
from sparring.contract.to_json import enum_name
from sparring.gate.agent_file import allowing, read_agent
from sparring.v1 import agent_registry_service_pb2 as rpc
from sparring.v1.agent_pb2 import Agent, AgentKind, AgentSpec
from sparring.v1.agent_registry_service_pb2_grpc import AgentRegistryServiceStub

agents = typer.Typer(rich_markup_mode=None)

AgentId = Annotated[str, typer.Argument(metavar="ID")]
SpecFile = Annotated[Path, typer.Argument(help="An agent's file, or a suite that has an agent.")]
Note = Annotated[str, typer.Option(help="What is new in this version.")]


class Kind(StrEnum):
    FLOW = "flow"
    VOICE_AGENT = "voice_agent"
    WORKFLOW = "workflow"


@agents.command("list")
def list_agents(as_json: AsJson = False) -> None:
    """List the workspace's agents."""
    with _registry() as registry:
        listed = registry.ListAgents(rpc.ListAgentsRequest())
    if as_json:
        return print_json(listed)
    rows = (
        (each.id, each.name, enum_name(AgentKind, each.kind), each.live_version_id)
        for each in listed.agents
    )
    return print_table(("Id", "Name", "Kind", "Live"), rows)


@agents.command()
def create(
    agent_id: AgentId,
    file: SpecFile,
    name: Annotated[str, typer.Option(help="A name to show.")] = "",
    kind: Annotated[Kind, typer.Option(help="What runs must call it.")] = Kind.FLOW,
    note: Note = "",
    as_json: AsJson = False,
) -> None:
    """Register an agent. Its first version is live."""
    request = rpc.CreateAgentRequest(
        id=agent_id,
        name=name,
        kind=AgentKind.Value(f"AGENT_KIND_{kind.name}"),
        spec=read_agent(file),
        note=note,
    )
    with _registry(request.spec) as registry:
        _say_live(registry.CreateAgent(request), as_json)


@agents.command()
def show(agent_id: AgentId, as_json: AsJson = False) -> None:
    """List an agent's versions."""
    with _registry() as registry:
        agent = registry.GetAgent(rpc.GetAgentRequest(agent_id=agent_id))
    if as_json:
        return print_json(agent)
    rows = (
        (
            each.id,
            "live" if each.id == agent.live_version_id else "",
            f"{each.create_time.ToDatetime():%Y-%m-%d %H:%M}",
            _reached_by(each.spec),
            each.note,
        )
        for each in agent.versions
    )
    return print_table(("Version", "", "Saved (UTC)", "Agent", "Note"), rows)


@agents.command()
def save(agent_id: AgentId, file: SpecFile, note: Note = "", as_json: AsJson = False) -> None:
    """Save a new version. It is not live until you promote it."""
    request = rpc.CreateAgentVersionRequest(agent_id=agent_id, spec=read_agent(file), note=note)
    with _registry(request.spec) as registry:
        version = registry.CreateAgentVersion(request)
    if as_json:
        return print_json(version)
    return out.print(text(f"{agent_id}: {version.id} is saved, and is not live."))


@agents.command()
def promote(agent_id: AgentId, version: str, as_json: AsJson = False) -> None:
    """Make a version live."""
    request = rpc.PromoteAgentVersionRequest(agent_id=agent_id, version_id=version)
    with _registry() as registry:
        _say_live(registry.PromoteAgentVersion(request), as_json)


@agents.command()
def rollback(agent_id: AgentId, as_json: AsJson = False) -> None:
    """Undo the latest promotion."""
    with _registry() as registry:
        _say_live(registry.RollBackAgent(rpc.RollBackAgentRequest(agent_id=agent_id)), as_json)


@agents.command()
def delete(agent_id: AgentId) -> None:
    """Delete an agent, its versions and their credentials."""
    with _registry() as registry:
        registry.DeleteAgent(rpc.DeleteAgentRequest(agent_id=agent_id))
    out.print(text(f"{agent_id} is deleted."))


@contextmanager
def _registry(spec: AgentSpec | None = None) -> Iterator[AgentRegistryServiceStub]:
    with connect(environment=allowing(spec or AgentSpec())) as client:
        yield AgentRegistryServiceStub(client.channel)


def _say_live(agent: Agent, as_json: bool) -> None:
    if as_json:
        print_json(agent)
    else:
        out.print(text(f"{agent.id}: {agent.live_version_id} is live."))


def _reached_by(spec: AgentSpec) -> str:
    urls = [f"{field.name} {each.url}" for field, each in spec.ListFields() if hasattr(each, "url")]
    return ", ".join(urls) or f"prompt on {spec.model or 'the default model'}"
