"""Whether paired cases show that B is better or worse than A."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from statistics import NormalDist, fmean
from typing import Literal, NamedTuple

from msgspec import Struct

from assay.evals.statistics.rates import (
    Interval,
    TwoRates,
    chance_of_so_few_in_all,
    mean_of,
    paired_rate_interval,
    rate_difference_interval,
)
from assay.ledger.records import CaseRecord

RISK = 0.025  # Of each wrong verdict, so that intervals are at 95%.
_CLEAR_MOVE = 0.5

Verdict = Literal["better", "worse", "cannot tell"]


class Rate(NamedTuple):
    passed: int
    trials: int

    @property
    def share(self) -> float:
        return self.passed / self.trials


def evidence_of(case: CaseRecord) -> Rate:
    """At temperature 0, repeats that agree are copies of one sample."""
    if case.greedy and case.passed in (0, case.trials):
        return Rate(min(case.passed, 1), 1)
    return Rate(case.passed, case.trials)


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

    def reversed(self) -> "Difference":
        """The same, with A and B changing places."""
        opposite: dict[Verdict, Verdict] = {"better": "worse", "worse": "better"}
        return Difference(
            cases=self.cases,
            a=self.b,
            b=self.a,
            difference=0 - self.difference,
            interval=(0 - self.interval[1], 0 - self.interval[0]),
            verdict=opposite.get(self.verdict, self.verdict),
            shown_by=self.shown_by,
        )


def weigh(pairs: Sequence[Paired], risk: float = RISK) -> Difference:
    by_case: dict[Hashable, list[Paired]] = {}
    for pair in pairs:
        by_case.setdefault(pair.case, []).append(Paired(None, pair.a, pair.b))
    return weigh_counted(Counter(map(tuple, by_case.values())), risk)


def weigh_counted(cases: Counter[tuple[Paired, ...]], risk: float = RISK) -> Difference:
    """`cases` tells how many had the same pairs, which keeps the work on a large run small."""

    def means(figure: Callable[[Paired], float]) -> Counter[float]:
        found: Counter[float] = Counter()
        for pairs, count in cases.items():
            found[fmean([figure(pair) for pair in pairs])] += count
        return found

    differences, z = means(lambda pair: pair.difference), NormalDist().inv_cdf(1 - risk)
    difference, paired_once = mean_of(differences), all(len(pairs) == 1 for pairs in cases)
    if paired_once and cases.total() == 1:
        [(only,)] = cases
        low, high = rate_difference_interval((*only.b, *only.a), z)
    else:
        low, high = paired_rate_interval(differences, z)
    leaning: Verdict = "worse" if difference < 0 else "better"
    shown_by: Literal["cases", "repeats"] | None = None
    if cases.total() > 1 and not low <= 0 <= high:
        shown_by = "cases"
    # Two pairs of one case share seeds, or even samples, so their repeats cannot be added up.
    elif difference and paired_once and _repeats_show(cases, leaning, risk):
        shown_by = "repeats"
    return Difference(
        cases=cases.total(),
        a=mean_of(means(lambda pair: pair.a.share)),
        b=mean_of(means(lambda pair: pair.b.share)),
        difference=difference,
        interval=(low, high),
        verdict=leaning if shown_by else "cannot tell",
        shown_by=shown_by,
    )


def _repeats_show(cases: Counter[tuple[Paired, ...]], verdict: Verdict, risk: float) -> bool:
    """A few cases can never show much, but their repeats can show that they themselves moved.

    Where cases trade places, repeats would only count each trade many times over.
    """
    repeated = {pair: n for (pair,), n in cases.items() if max(pair.a.trials, pair.b.trials) > 1}
    sign = -1 if verdict == "worse" else 1
    against = (pair for (pair,) in cases if pair.difference * sign < 0)
    if not repeated or any(map(_moved_clearly, against)):
        return False
    each = Counter(repeated).elements()
    return chance_of_so_few_in_all(pair.towards(verdict) for pair in each) <= risk


def _moved_clearly(pair: Paired) -> bool:
    return abs(pair.difference) >= _CLEAR_MOVE or is_beyond_chance(pair)


def is_beyond_chance(pair: Paired, among: int = 1) -> bool:
    """Whether a case's own samples show that it moved, given how many cases were looked at."""
    rates = pair.towards("worse" if pair.difference < 0 else "better")
    return chance_of_so_few_in_all([rates]) <= RISK / among
