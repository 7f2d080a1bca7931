"""How often `--baseline` fails a run: false alarms and power, from one seeded simulation.

python -m benchmarks.gate [ROUNDS]
"""

import random
import sys
from collections.abc import Callable
from typing import NamedTuple

from assay.evals.statistics.falls import CONFIRMING_SAMPLES, GatedCase, find_fall, to_confirm
from assay.evals.statistics.paired import Rate

# A case's chance of passing, before and now, given its row.
Scenario = Callable[[random.Random, int], tuple[float, float]]


class Shape(NamedTuple):
    cases: int
    repeats: int
    suites: int = 1
    greedy: bool = False

    def __str__(self) -> str:
        suites = f", in {self.suites} suites" if self.suites > 1 else ""
        return f"{self.cases} x {self.repeats}{suites}{', temperature 0' if self.greedy else ''}"


def _mixed(rng: random.Random) -> float:
    """Most cases nearly always pass or nearly always fail. Their mean rate is 75%."""
    return rng.betavariate(0.6, 0.2)


def _twice(rate: float) -> tuple[float, float]:
    return rate, rate


UNCHANGED: dict[str, Scenario] = {
    "All at 50%": lambda rng, row: _twice(0.5),
    "All at 90%": lambda rng, row: _twice(0.9),
    "Mixed": lambda rng, row: _twice(_mixed(rng)),
    "Two at 50%": lambda rng, row: _twice(0.5 if row < 2 else 1),
    "Three at 25%": lambda rng, row: _twice(0.25 if row < 3 else 1),
}
FALLEN: dict[str, Scenario] = {
    "One breaks, rest steady": lambda rng, row: (1, 0) if row < 1 else (1, 1),
    "One breaks, rest mixed": lambda rng, row: (1, 0) if row < 1 else _twice(_mixed(rng)),
    "Three break, rest steady": lambda rng, row: (1, 0) if row < 3 else (1, 1),
    "Three break, rest mixed": lambda rng, row: (1, 0) if row < 3 else _twice(_mixed(rng)),
    "All from 90% to 60%": lambda rng, row: (0.9, 0.6),
}
SHAPES = [
    Shape(24, 1),
    Shape(100, 1),
    Shape(24, 1, greedy=True),
    Shape(24, 3),
    Shape(24, 5),
    Shape(100, 5),
    Shape(10, 10),
    Shape(24, 30),
    Shape(24, 10, suites=4),
]


def share_failed(scenario: Scenario, shape: Shape, rounds: int, seed: str = "") -> float:
    rng = random.Random(f"{seed} {shape}")

    def draw(chance: float, count: int) -> Rate:
        return Rate(sum(rng.random() < chance for _ in range(count)), count)

    failed = 0
    for _ in range(rounds):
        chances = [scenario(rng, row) for row in range(shape.cases)]
        cases = [
            GatedCase(
                row,
                row % shape.suites,
                draw(before, shape.repeats),
                draw(now, shape.repeats),
                shape.greedy,
            )
            for row, (before, now) in enumerate(chances)
        ]
        if not (fall := find_fall(cases)) and (doubtful := set(to_confirm(cases))):
            more = CONFIRMING_SAMPLES - shape.repeats
            fall = find_fall(
                [
                    case._replace(again=draw(now, more)) if case in doubtful else case
                    for case, (_, now) in zip(cases, chances, strict=True)
                ]
            )
        failed += fall is not None
    return failed / rounds


def main(rounds: int = 2000) -> None:
    for scenarios in (UNCHANGED, FALLEN):
        print(f"| Cases x repeats | {' | '.join(scenarios)} |\n|---{'|---' * len(scenarios)}|")
        for shape in SHAPES:
            shares = (share_failed(each, shape, rounds, name) for name, each in scenarios.items())
            print(f"| {shape} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
        print()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
