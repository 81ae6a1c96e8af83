"""Whether a rubric's rules can be decided at all. It is checked before anything is spent."""

from collections.abc import Collection, Sequence

from sparring.contract.errors import Invalid, quoted
from sparring.contract.rules import is_tool_rule
from sparring.v1.rubric_pb2 import Criterion


def check_decidable(
    rubric: Sequence[Criterion], fact_ids: Collection[str], tool_calls_visible: bool, path: str
) -> None:
    for position, criterion in enumerate(rubric):
        for index, check in enumerate(criterion.checks):
            where = f"{path}[{position}].checks[{index}]"
            if check.fact_discovered and check.fact_discovered not in fact_ids:
                unknown = f"no hidden fact has the id {quoted(check.fact_discovered)}"
                raise Invalid.field(f"{where}.fact_discovered", unknown)
            if not tool_calls_visible and is_tool_rule(check):
                unseen = "is a tool rule, but the agent's tool calls cannot be seen here"
                raise Invalid.field(where, unseen)
