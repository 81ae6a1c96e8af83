"""The operator's say over the size of a batch."""

from pydantic import Field

from simulator_service.agents.settings import AgentSettings


class GateSettings(AgentSettings):
    max_scenarios: int = Field(100, gt=0)
    max_turns: int = Field(12, gt=0)
