"""Whether these very cases got worse: the question of a gate.

Every test holds a case only against itself, so the cases may differ as much as they like. The
risks are set so that together they alarm falsely in no more than 5% of runs, which
`python -m benchmarks.gate` measures.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from assay.evals.statistics.paired import Paired, Rate, weigh
from assay.evals.statistics.rates import chance_of_so_few_in_all, ways_to_share

# With too few repeats, a case that fell must fail this many. Whatever its chance of passing, a case
# passes once and then fails so often less than 3% of the time.
CONFIRMING_SAMPLES = 12
MOST_CONFIRMED = 10

_ONE_CASE_RISK = 0.02
_SEVERAL_CASES_RISK = 0.004
_MOST_CASES_COUNTED = 30
_TOTAL_RISK = 0.02
_UNREPEATED_TOTAL_RISK = 0.04  # One sample a side shows nothing of a case, which frees its risk.
_TELLING_REPEATS = 3  # A coin falls from all heads to all tails once in 64 times.


class GatedCase(NamedTuple):
    name: Hashable  # The same under each model and prompt.
    part: Hashable  # Its suite, model and prompt.
    before: Rate
    now: Rate
    greedy: bool = False  # Both were asked at temperature 0.
    again: Rate = Rate(0, 0)  # Samples that were drawn to confirm a fall.

    @property
    def lost_every_pass(self) -> bool:
        is_broken = not self.now.passed + self.again.passed
        return is_broken and self.before.passed == self.before.trials

    @property
    def is_confirmed(self) -> bool:
        if min(self.before.trials, self.now.trials) >= _TELLING_REPEATS:
            return True
        return self.greedy and self.was_asked_enough

    @property
    def was_asked_enough(self) -> bool:
        return self.now.trials + self.again.trials >= CONFIRMING_SAMPLES

    @property
    def wavers(self) -> bool:
        now = Rate(self.now.passed + self.again.passed, self.now.trials + self.again.trials)
        return any(0 < rate.passed < rate.trials for rate in (self.before, now))


class Fall(NamedTuple):
    part: Hashable  # None for the run as a whole.
    cases: Sequence[GatedCase]  # Those whose own samples show it, if any do.


def find_fall(cases: Sequence[GatedCase]) -> Fall | None:
    if all(case.now.share >= case.before.share for case in cases):
        return None
    fallen = _broken_in_a_steady_suite(cases) or _beyond_chance(cases)
    fallen = fallen or _beyond_luck([c for c in _doubtful(cases) if c.was_asked_enough], cases)
    if weigh([Paired(case.name, case.before, case.now) for case in cases]).verdict == "worse":
        return Fall(None, fallen)
    parts = defaultdict(list)
    for case in cases:
        parts[case.part].append(case)
    is_repeated = any(max(case.before.trials, case.now.trials) > 1 for case in cases)
    risk = _TOTAL_RISK if is_repeated else _UNREPEATED_TOTAL_RISK
    if len(parts) > 1:
        risk /= 2 * len(parts)  # The whole has had the other half.
    for part, group in parts.items():
        if chance_of_so_few_in_all((*case.now, *case.before) for case in group) <= risk:
            return Fall(part if len(parts) > 1 else None, fallen)
    return Fall(None, fallen) if fallen else None


def to_confirm(cases: Sequence[GatedCase]) -> list[GatedCase]:
    """The cases whose fall more samples could settle. Even at temperature 0, servers waver."""
    doubtful = _doubtful(cases)
    sampled = _beyond_luck([case for case in doubtful if not case.greedy][:MOST_CONFIRMED], cases)
    worth_asking = [case for case in doubtful if case.greedy] + sampled
    return [case for case in worth_asking[:MOST_CONFIRMED] if not case.was_asked_enough]


def could_fall(cases: Sequence[GatedCase]) -> bool:
    """Whether a fall would be found if every sample had failed."""
    again = Rate(0, CONFIRMING_SAMPLES)
    return bool(find_fall([c._replace(now=Rate(0, c.now.trials), again=again) for c in cases]))


def _broken_in_a_steady_suite(cases: Sequence[GatedCase]) -> list[GatedCase]:
    """Chance makes many more cases waver than it takes from all passes to none."""
    broken = []
    for is_greedy in (True, False):
        alike = [case for case in cases if case.greedy == is_greedy]
        fallen = [case for case in alike if case.lost_every_pass and case.is_confirmed]
        if len(fallen) > sum(case.wavers for case in alike):
            broken += fallen
    return broken


def _doubtful(cases: Sequence[GatedCase]) -> list[GatedCase]:
    return [case for case in cases if case.lost_every_pass and not case.is_confirmed]


def _beyond_luck(fallen: list[GatedCase], cases: Sequence[GatedCase]) -> list[GatedCase]:
    """A case that never passes now may have had luck in the baseline's one or two samples.

    That befalls one hard case often enough. Of several, it leaves most of them failing there.
    """
    unsteady = sum(case.wavers or not case.before.passed for case in cases)
    return fallen if len(fallen) > max(1, unsteady) else []


def _beyond_chance(cases: Sequence[GatedCase]) -> list[GatedCase]:
    """The cases with the steepest falls, if chance would seldom give so many of those.

    Only cases whose passes could have been shared out as unevenly are counted as chances for it,
    so steady cases cost no power.
    """
    margins = Counter(map(_margins, cases))
    steepest = sorted(cases, key=_chance_of_fall)[:_MOST_CASES_COUNTED]
    found: list[GatedCase] = []
    for count, case in enumerate(steepest, 1):
        if (level := _chance_of_fall(case)) > 0.25:
            break
        expected = sum(n * _chance_of_reaching(level, *margin) for margin, n in margins.items())
        risk = _SEVERAL_CASES_RISK / (count * (count - 1)) if count > 1 else _ONE_CASE_RISK
        if expected**count / math.factorial(count) <= risk:  # It bounds the chance of that many.
            found = steepest[:count]
    return found


def _margins(case: GatedCase) -> tuple[int, int, int]:
    return case.now.passed + case.before.passed, case.now.trials, case.before.trials


def _chance_of_fall(case: GatedCase) -> float:
    """Fisher's exact test, one-sided."""
    fewest, tails = _tails(*_margins(case))
    return tails[case.now.passed - fewest]


def _chance_of_reaching(level: float, *margins: int) -> float:
    _, tails = _tails(*margins)
    return max(takewhile(lambda tail: tail <= level * (1 + 1e-9), tails), default=0.0)


@lru_cache(maxsize=1024)
def _tails(passes: int, trials: int, other_trials: int) -> tuple[int, tuple[float, ...]]:
    fewest, ways = ways_to_share(passes, trials, other_trials)
    return fewest, tuple(accumulate(ways))
