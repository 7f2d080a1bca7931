"""Whether paired cases show that B is better or worse than A."""

from collections.abc import Hashable, Sequence
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from msgspec import Struct

from assay.evals.statistics.rates import (
    Interval,
    TwoRates,
    chance_of_so_few_in_all,
    paired_rate_interval,
    rate_difference_interval,
)

RISK = 0.025  # Of each wrong verdict, so that intervals are at 95%.
_CLEAR_MOVE = 0.5

Verdict = Literal["better", "worse", "cannot tell"]


class Rate(NamedTuple):
    passed: int
    trials: int

    @property
    def share(self) -> float:
        return self.passed / self.trials


class Paired(NamedTuple):
    case: Hashable  # One case can be paired several times: under each model, or each prompt.
    a: Rate
    b: Rate

    @property
    def difference(self) -> float:
        return self.b.share - self.a.share

    def towards(self, verdict: Verdict) -> TwoRates:
        """The side that would be the lower one comes first."""
        return (*self.b, *self.a) if verdict == "worse" else (*self.a, *self.b)


class Difference(Struct, frozen=True, kw_only=True):
    """B's pass rate less A's. Every case weighs the same, however many repeats it has."""

    cases: int
    a: float
    b: float
    difference: float
    interval: Interval
    verdict: Verdict
    # By the cases, it should hold for more cases like them. By the repeats, only for these.
    shown_by: Literal["cases", "repeats"] | None


def weigh(pairs: Sequence[Paired], risk: float = RISK) -> Difference:
    by_case: dict[Hashable, list[Paired]] = {}
    for pair in pairs:
        by_case.setdefault(pair.case, []).append(pair)
    differences = [fmean([pair.difference for pair in group]) for group in by_case.values()]
    difference, z = fmean(differences), NormalDist().inv_cdf(1 - risk)
    if len(pairs) == 1:
        low, high = rate_difference_interval((*pairs[0].b, *pairs[0].a), z)
    else:
        low, high = paired_rate_interval(differences, z)
    leaning: Verdict = "worse" if difference < 0 else "better"
    shown_by: Literal["cases", "repeats"] | None = None
    if len(by_case) > 1 and not low <= 0 <= high:
        shown_by = "cases"
    # Two pairs of one case share seeds, or even samples, so their repeats cannot be added up.
    elif difference and len(pairs) == len(by_case) and _repeats_show(pairs, leaning, risk):
        shown_by = "repeats"
    return Difference(
        cases=len(by_case),
        a=fmean([fmean([pair.a.share for pair in group]) for group in by_case.values()]),
        b=fmean([fmean([pair.b.share for pair in group]) for group in by_case.values()]),
        difference=difference,
        interval=(low, high),
        verdict=leaning if shown_by else "cannot tell",
        shown_by=shown_by,
    )


def _repeats_show(pairs: Sequence[Paired], verdict: Verdict, risk: float) -> bool:
    """A few cases can never show much, but their repeats can show that they themselves moved.

    Where cases trade places, repeats would only count each trade many times over.
    """
    repeated = [pair for pair in pairs if max(pair.a.trials, pair.b.trials) > 1]
    sign = -1 if verdict == "worse" else 1
    against = (pair for pair in pairs if pair.difference * sign < 0)
    if not repeated or any(map(_moved_clearly, against)):
        return False
    return chance_of_so_few_in_all(pair.towards(verdict) for pair in repeated) <= risk


def _moved_clearly(pair: Paired) -> bool:
    return abs(pair.difference) >= _CLEAR_MOVE or is_beyond_chance(pair)


def is_beyond_chance(pair: Paired, among: int = 1) -> bool:
    """Whether a case's own samples show that it moved, given how many cases were looked at."""
    rates = pair.towards("worse" if pair.difference < 0 else "better")
    return chance_of_so_few_in_all([rates]) <= RISK / among
