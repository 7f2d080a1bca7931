"""Simulates how often a decision is wrong, and what a race saves. No model is called.

python -m benchmarks.decision [RUNS]
"""

import sys
from collections import Counter
from statistics import NormalDist, fmean

import numpy as np
from numpy.typing import NDArray

from assay.evals.statistics.paired import Rate
from assay.evals.statistics.racing import round_ends, still_running
from assay.evals.statistics.ranking import Rows, rank

_SHARED_DIFFICULTY = 0.5  # The part of a result's variance that comes from its case.
_RATES = (Rate(0, 1), Rate(1, 1))
_TRUE_RATES = (
    (0.85, 0.65, 0.55, 0.40, 0.30),
    (0.80, 0.70, 0.60, 0.50),
    (0.80, 0.65),
    (0.82, 0.80, 0.65, 0.50, 0.35),
    (0.70, 0.70),
    (0.70,) * 5,
)


def draw(rates: tuple[float, ...], cases: int, random: np.random.Generator) -> NDArray[np.bool_]:
    """Whether each model passes each case. A hard case is hard for all."""
    shared = random.normal(size=(cases, 1)) * _SHARED_DIFFICULTY**0.5
    own = random.normal(size=(cases, len(rates))) * (1 - _SHARED_DIFFICULTY) ** 0.5
    return shared + own < np.array([NormalDist().inv_cdf(rate) for rate in rates])


def _rows(passes: NDArray[np.bool_], running: list[int]) -> Rows:
    rows: Rows = Counter()
    for row, count in Counter(map(tuple, passes.tolist())).items():
        rows[tuple(_RATES[p] if n in running else None for n, p in enumerate(row))] += count
    return rows


def race(passes: NDArray[np.bool_]) -> tuple[list[str], int, int]:
    """The standings, the calls, and the times that a model was loaded."""
    ends, running = round_ends(len(passes)), list(range(passes.shape[1]))
    rows: Rows = Counter()
    calls, loads, loaded = 0, 0, -1
    for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        rows += _rows(passes[start:end], running)
        calls += (end - start) * len(running)
        loads += len(running) - (loaded in running)
        loaded = running[0 if number % 2 else -1]
        if not (running := still_running(rows, len(ends))):
            break
    return [*rank(rows, len(ends)).standings], calls, loads


def simulate(rates: tuple[float, ...], cases: int, runs: int) -> dict[str, float]:
    """An error calls a model beaten although no other is truly better."""
    random, found = np.random.default_rng(cases), []
    truly_best = [place for place, rate in enumerate(rates) if rate == max(rates)]
    for _ in range(runs):
        passes = draw(rates, cases, random)
        full = rank(_rows(passes, list(range(len(rates))))).standings
        raced, calls, loads = race(passes)
        found.append(
            {
                "error": any(full[place] == "beaten" for place in truly_best),
                "race error": any(raced[place] == "beaten" for place in truly_best),
                "same winner": raced.index("best") == full.index("best"),
                "calls": calls / passes.size,
                "loads": loads,
            }
        )
    return {name: fmean(each[name] for each in found) for name in found[0]}


def main() -> None:
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("| True rates | Cases | Errors | Errors in a race | Same winner | Calls | Loads |")
    print("|---|---|---|---|---|---|---|")
    for rates in _TRUE_RATES:
        for cases in (30, 300, 1000):
            *shares, calls, loads = simulate(rates, cases, runs).values()
            cells = [" ".join(f"{rate * 100:.0f}" for rate in rates), f"{cases:,}"]
            cells += [*(f"{share:.1%}" for share in shares), f"{calls:.0%}", f"{loads:.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
