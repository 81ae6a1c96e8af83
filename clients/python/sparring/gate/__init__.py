"""The rollout gate from Python.

report = simulate("suite.yaml", agent=my_function)
assert report.gate.passed, explain(report)
"""

from sparring.gate.simulation import simulate, simulate_async
from sparring.reports.wording import explain

__all__ = ["explain", "simulate", "simulate_async"]
