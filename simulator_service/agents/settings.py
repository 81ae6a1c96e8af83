"""The operator's say over agents."""

from typing import Annotated

from pydantic import AfterValidator, Field

from service_kit.settings import Names, Settings
from simulator_service.agents.endpoints import AllowList


def _readable(entries: list[str]) -> list[str]:
    AllowList(entries)
    return entries


class AgentSettings(Settings):
    agent_hosts: Annotated[Names, AfterValidator(_readable)] = Field(default_factory=list)
    max_tool_steps: int = Field(10, gt=0)
