"""pass@k, the chance that any of k samples passes, and pass^k, the chance that all do."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import comb

from msgspec import Struct

from assay.evals.statistics.paired import Rate

_SOME_K = (*range(1, 11), 16, 20, 25, 32, 50, 64, 100)


class PassAtK(Struct, frozen=True, kw_only=True):
    """Means over the cases, by k. A figure that the samples cannot give without bias is None."""

    pass_at_k: dict[int, float | None]
    pass_hat_k: dict[int, float | None]


def _each_k(repeats: int) -> list[int]:
    return [*(k for k in _SOME_K if k < repeats), repeats]


def from_counts(cases: Counter[Rate], repeats: int) -> PassAtK:
    """The mean over every way to choose k of a case's samples, as Chen et al. (2021) have it.

    A case that an outage left with fewer than k samples does not enter that figure.
    """
    found = PassAtK(pass_at_k={}, pass_hat_k={})
    for k in _each_k(repeats):
        enough = [(rate, count) for rate, count in cases.items() if rate.trials >= k]
        total = sum(count for _, count in enough)
        some = sum(n * (1 - comb(r.trials - r.passed, k) / comb(r.trials, k)) for r, n in enough)
        every = sum(n * (comb(r.passed, k) / comb(r.trials, k)) for r, n in enough)
        found.pass_at_k[k] = some / total if total else None
        found.pass_hat_k[k] = every / total if total else None
    return found


def from_first_samples(cases: Iterable[tuple[Sequence[bool], bool]], repeats: int) -> PassAtK:
    """Each case gives whether its samples passed, in order, and whether it was stopped early.

    Stopping skews the counts, but not a case's first k samples. One that stopped before k has
    failed already, so pass^k is known. Its pass@k is known only if it had passed too.
    """
    each_k = _each_k(repeats)
    total, some, every = (dict.fromkeys(each_k, 0) for _ in range(3))
    unknown = set()
    for passes, stopped in cases:
        for k in each_k:
            if stopped or len(passes) >= k:
                total[k] += 1
                some[k] += any(passes[:k])
                every[k] += len(passes) >= k and all(passes[:k])
            if stopped and len(passes) < k and not any(passes):
                unknown.add(k)
    return PassAtK(
        pass_at_k={k: some[k] / n if n and k not in unknown else None for k, n in total.items()},
        pass_hat_k={k: every[k] / n if n else None for k, n in total.items()},
    )
