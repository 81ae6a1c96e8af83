"""What both a caller and the judge must know about a rubric's rules."""

from sparring.v1.rubric_pb2 import Check


def is_tool_rule(check: Check) -> bool:
    """Such a rule can be decided only where the agent's tool calls are seen."""
    has = check.HasField
    return has("tool_called") or has("tool_not_called") or has("no_other_calls")
