"""Intervals and tests for pass rates."""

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


def chance_of_so_few(passed: int, trials: int, other_passed: int, other_trials: int) -> float:
    """Fisher's exact test, one-sided: small when the first rate is below the other."""
    all_passed = passed + other_passed
    ways = sum(
        math.comb(trials, here) * math.comb(other_trials, all_passed - here)
        for here in range(passed + 1)
    )
    return ways / math.comb(trials + other_trials, all_passed)
