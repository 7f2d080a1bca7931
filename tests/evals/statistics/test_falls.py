"""A small form of `python -m benchmarks.gate`, on other seeds."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.evals.statistics.falls import GatedCase, find_fall
from assay.evals.statistics.paired import Rate
from benchmarks.gate import FALLEN, SHAPES, UNCHANGED, Shape, share_failed

ROUNDS = 100


@pytest.mark.parametrize("shape", [s for s in SHAPES if s.cases * s.repeats <= 240], ids=str)
def test_false_alarms_are_rare(shape):
    shares = [share_failed(scenario, shape, ROUNDS, "test") for scenario in UNCHANGED.values()]
    assert max(shares) <= 0.05 + 2 * math.sqrt(0.05 * 0.95 / ROUNDS)
    assert sum(shares) / len(shares) <= 0.05


@pytest.mark.parametrize("scenario", FALLEN)
def test_five_repeats_catch_a_fall(scenario):
    assert share_failed(FALLEN[scenario], Shape(24, 5), ROUNDS, "test") >= 0.9


rates = st.integers(1, 12).flatmap(
    lambda n: st.tuples(*[st.builds(Rate, st.integers(0, n), st.just(n))] * 2)
)


@given(st.lists(rates, min_size=1, max_size=12), st.booleans())
def test_it_passes_when_no_case_fell(pairs, greedy):
    assert not find_fall([GatedCase(n, n % 2, *sorted(p), greedy) for n, p in enumerate(pairs)])


@given(st.lists(rates, max_size=30))
def test_nothing_hides_a_case_that_fell_from_ten_of_ten_to_none(others):
    cases = [GatedCase(n, 0, *pair) for n, pair in enumerate(others)]
    assert find_fall([*cases, GatedCase("broken", 0, Rate(10, 10), Rate(0, 10))])
