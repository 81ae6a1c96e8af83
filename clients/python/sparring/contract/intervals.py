"""How far a measured share may be from the true one."""

import math
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(successes: float, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest for few cases and for all or none."""
    centre = (successes + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(successes * (total - successes) / total + _Z**2 / 4) / (total + _Z**2)
    return (centre - reach if successes else 0.0), (centre + reach if successes < total else 1.0)
