"""A seeded simulation of the real decision code. With -s it prints the figures of the docs."""

import math
import os
import random
from statistics import fmean
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.evals.statistics.paired import Paired, Rate, weigh
from assay.evals.statistics.rates import chance_of_so_few, chance_of_so_few_in_all, mean_interval

ROUNDS = int(os.environ.get("ASSAY_SIMULATION_ROUNDS", "300"))
SHAPES = [(1, 10), (1, 100), (3, 30), (10, 1), (10, 10), (30, 3), (100, 1)]  # Cases and repeats.


def fixed(a, b):
    return lambda rng: (a, b)


def scaled(factor):
    """Most cases nearly always pass or nearly always fail. Their mean rate is 75%."""

    def rates(rng):
        rate = rng.betavariate(0.6, 0.2)
        return rate, rate * factor

    return rates


def reshuffled(rng):
    """B is as good as A, but a third of the cases get a new rate."""
    a, b = rng.betavariate(0.6, 0.2), rng.betavariate(0.6, 0.2)
    return a, b if rng.random() < 1 / 3 else a


class Shares(NamedTuple):
    worse: float
    wrongly_worse: float  # Though the cases that were drawn had not fallen.
    covered: float


def simulate(name, rates, truth, cases, repeats):
    rng = random.Random(f"{name} {cases} {repeats}")
    rounds = []
    for _ in range(ROUNDS):
        drawn = [rates(rng) for _ in range(cases)]
        pairs = [
            Paired(n, *(Rate(sum(rng.random() < p for _ in range(repeats)), repeats) for p in both))
            for n, both in enumerate(drawn)
        ]
        found, of_these = weigh(pairs), fmean(b - a for a, b in drawn)
        is_worse, (low, high) = found.verdict == "worse", found.interval
        # With one case, the interval speaks of that case.
        is_covered = low <= (of_these if cases == 1 else truth) <= high
        rounds.append((is_worse, is_worse and of_these >= 0, is_covered))
    shares = Shares(*map(fmean, zip(*rounds, strict=True)))
    print(f"{name}, {cases} x {repeats}: {shares}")
    return shares


def margin(share):
    return 3 * math.sqrt(share * (1 - share) / ROUNDS)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "rates", "truth"),
    [
        ("flaky", fixed(0.68, 0.68), 0),
        ("mixed", scaled(1), 0),
        ("reshuffled", reshuffled, 0),
        ("halved", scaled(0.5), -0.375),
    ],
)
def test_false_alarms_are_rare_and_the_interval_holds_the_truth(name, rates, truth, shape):
    shares = simulate(name, rates, truth, *shape)
    assert shares.wrongly_worse <= 0.025 + margin(0.025)
    assert shares.covered >= 0.95 - margin(0.95)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_fall_is_caught_given_90_samples(shape):
    shares = simulate("90% to 60%", fixed(0.9, 0.6), -0.3, *shape)
    assert shares.covered >= 0.95 - margin(0.95)
    assert shares.worse >= 0.95 or math.prod(shape) < 90


rates = st.integers(1, 30).flatmap(lambda n: st.builds(Rate, st.integers(0, n), st.just(n)))


@given(st.lists(st.tuples(st.integers(0, 8), rates, rates), min_size=1, max_size=12))
def test_swapping_the_sides_mirrors_the_result(cases):
    found = weigh([Paired(case, a, b) for case, a, b in cases])
    mirrored = weigh([Paired(case, b, a) for case, a, b in cases])
    low, high = found.interval
    assert -1 - 1e-9 <= low <= found.difference <= high <= 1 + 1e-9
    assert mirrored.interval == pytest.approx((-high, -low))
    assert {found.verdict, mirrored.verdict} in ({"better", "worse"}, {"cannot tell"})


@given(rates, rates)
def test_one_case_gives_fishers_test(a, b):
    assert chance_of_so_few_in_all([(*a, *b)]) == pytest.approx(chance_of_so_few(*a, *b))


def test_single_samples_give_mcnemars_test():
    cases = [(0, 1, 1, 1)] * 530 + [(1, 1, 0, 1)] * 470 + [(1, 1, 1, 1)] * 50
    exact = sum(math.comb(1000, ups) for ups in range(471)) / 2**1000
    assert chance_of_so_few_in_all(cases) == pytest.approx(exact)


def test_the_interval_of_a_mean_is_students():
    assert mean_interval([1, 2, 3, 4, 5]) == pytest.approx((1.0368, 4.9632), abs=0.005)
