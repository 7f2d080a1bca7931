"""Intervals and tests for pass rates."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

_Z_95 = 1.959963984540054
_NEGLIGIBLE = 1e-18

Interval = tuple[float, float]
TwoRates = tuple[int, int, int, int]  # Passes and trials, then the other side's passes and trials.


def wilson(passed: float, trials: int, z: float = _Z_95) -> tuple[float, float] | None:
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


def chance_of_so_few_in_all(cases: Iterable[TwoRates]) -> float:
    """Fisher's test over many cases at once, each held only against itself.

    With one sample a side this is McNemar's exact test.
    """
    import numpy as np

    chances, excess = np.ones(1), 0  # `chances[excess]` is that of the passes that were seen.
    for passed, trials, other_passed, other_trials in cases:
        fewest, ways = ways_to_share(passed + other_passed, trials, other_trials)
        if len(ways) > 1:
            chances = np.convolve(chances, ways)
            # Dropping the far tails keeps the work near linear in the number of cases.
            kept = np.flatnonzero(chances > _NEGLIGIBLE)
            chances = chances[kept[0] : kept[-1] + 1]
            excess += passed - fewest - int(kept[0])
    return min(1.0, float(chances[: max(0, excess + 1)].sum()))


@lru_cache(maxsize=1024)
def ways_to_share(passes: int, trials: int, other_trials: int) -> tuple[int, tuple[float, ...]]:
    """The fewest of `passes` that can fall to the first side, and each number's chance from it."""
    fewest = max(0, passes - other_trials)
    whole = _log_choose(trials + other_trials, passes)
    return fewest, tuple(
        math.exp(_log_choose(trials, here) + _log_choose(other_trials, passes - here) - whole)
        for here in range(fewest, min(passes, trials) + 1)
    )


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


def rate_difference_interval(rates: TwoRates, z: float = _Z_95) -> Interval:
    """Newcombe's interval, corrected for continuity, for the first rate less the other."""
    passed, trials, other_passed, other_trials = rates
    below, above = _reach(passed, trials, z)
    other_below, other_above = _reach(other_passed, other_trials, z)
    difference = passed / trials - other_passed / other_trials
    return difference - math.hypot(below, other_above), difference + math.hypot(above, other_below)


def _reach(passed: int, trials: int, z: float) -> Interval:
    lower, upper = (wilson(min(max(passed + half, 0), trials), trials, z) for half in (-0.5, 0.5))
    assert lower and upper
    return passed / trials - lower[0], upper[1] - passed / trials


def paired_rate_interval(
    differences: Sequence[float] | Counter[float], z: float = _Z_95
) -> Interval:
    """For the mean of the cases' differences in pass rate.

    As in Bonett and Price's interval, one imagined case flips each way. Without them, a few cases
    that happen to agree would give an interval of no width.
    """
    counts = Counter(differences)
    centre, error = _mean_and_error(counts + Counter((-1.0, 1.0)))
    mean = mean_of(counts)
    return max(-1.0, min(mean, centre - z * error)), min(1.0, max(mean, centre + z * error))


def mean_interval(values: Sequence[float]) -> Interval | None:
    """Student's 95% interval. Fewer than three values give none."""
    if len(values) < 3:
        return None
    mean, error = _mean_and_error(Counter(values))
    reach = _student_95(len(values) - 1) * error
    return mean - reach, mean + reach


def mean_of(counts: Counter[float]) -> float:
    return math.fsum(value * count for value, count in counts.items()) / counts.total()


def _mean_and_error(counts: Counter[float]) -> tuple[float, float]:
    mean, total = mean_of(counts), counts.total()
    squares = math.fsum((value - mean) ** 2 * count for value, count in counts.items())
    return mean, math.sqrt(squares / total / (total - 1))


def _student_95(freedom: int) -> float:
    """Fisher's series for the quantile, which is within 1% from two degrees of freedom."""
    terms = (_Z_95, 2.37227, 2.82250, 2.55585, 1.58953)
    return sum(term / freedom**power for power, term in enumerate(terms))
