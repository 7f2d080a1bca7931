"""Intervals for pass rates."""

import math

_Z_95 = 1.959963984540054


def wilson(passed: int, trials: int, z: float = _Z_95) -> tuple[float, float] | None:
    """Wilson's score interval, at 95% by default. No trials give no interval."""
    if not trials:
        return None
    centre = passed + z * z / 2
    reach = z * math.sqrt(passed * (trials - passed) / trials + z * z / 4)
    low = 0.0 if passed == 0 else (centre - reach) / (trials + z * z)
    high = 1.0 if passed == trials else (centre + reach) / (trials + z * z)
    return low, high
