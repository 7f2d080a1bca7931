"""The real decision code, against simulated cases. Run with -s to see the figures."""

import random

import pytest

from assay.evals.statistics.rates import chance_of_so_few
from assay.watch.decision import CAP, BaselineState, PassCount, assess

NIGHTS = 2000


class Simulated:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.standing = BaselineState()
        self.calls = 0

    def cycle(self, rate, **known):
        def sample(count):
            self.calls += count
            return PassCount(sum(self.random.random() < rate for _ in range(count)), count)

        async def draw(count):
            return sample(count)

        with pytest.raises(StopIteration) as stop:
            assess(self.standing, sample(1), draw, **known).send(None)
        return stop.value.value

    def cycles(self, *rates, **known):
        return [self.cycle(rate, **known) for rate in rates]


def share_with(finding, rates):
    share = sum(finding in Simulated(seed).cycles(*rates) for seed in range(NIGHTS)) / NIGHTS
    print(f"\n{finding} in {share:.2%} of {len(rates)} cycles, {rates[0]} to {rates[-1]:.2f}")
    return share


@pytest.mark.parametrize("rate", [0.3, 0.68, 0.85, 0.95])
def test_a_flake_raises_no_alert(rate):
    assert share_with("regression", [rate] * 19) <= 0.02


@pytest.mark.parametrize("before", [[1], [0.68], [1] * 19, [0.68] * 19])
def test_a_fall_to_zero_is_caught_in_the_same_cycle(before):
    caught = sum(Simulated(n).cycles(*before, 0)[-1] == "regression" for n in range(NIGHTS))
    print(f"\ncaught {caught / NIGHTS:.2%} after {len(before)} cycles at {before[0]}")
    assert caught / NIGHTS >= 0.99


def test_a_fall_to_half_is_caught_within_six_cycles():
    assert share_with("regression", [1] + [0.5] * 6) >= 0.95


def test_a_slow_slide_does_not_drag_the_baseline_down():
    assert share_with("regression", [1 - step / 100 for step in range(61)]) >= 0.99


def test_a_steady_case_costs_one_call_a_cycle():
    case = Simulated(0)
    case.cycle(1)
    assert case.calls == 20
    case.cycles(*[1] * 100)
    assert case.calls == 120


def test_the_cost_of_a_flake_is_capped():
    calls = []
    for seed in range(200):
        case = Simulated(seed)
        for _ in range(20):
            case.calls = 0
            case.cycle(0.68)
            calls.append(case.calls)
    print(f"\n{sum(calls) / len(calls):.1f} calls a cycle, with the baseline")
    assert max(calls) <= CAP


def test_one_alert_for_one_regression_and_then_a_recovery():
    once = 0
    for seed in range(300):
        findings = Simulated(seed).cycles(1, *[0.5] * 30, 1)
        once += findings.count("regression") == 1 and findings[-1] == "recovered"
    assert once >= 294


def test_a_mended_case_is_held_to_its_new_level():
    findings = Simulated(0).cycles(0, 0, 1, 0)
    assert findings == ["baseline set", "within baseline", "baseline raised", "regression"]


def short(seed):
    """A case whose first four answers were the same."""
    case = Simulated(seed)
    case.cycle(1, repeats_exactly=lambda: True)
    assert case.calls == 4
    return case


@pytest.mark.parametrize("rate", [0.3, 0.68, 0.85, 0.95])
def test_a_flake_that_began_with_exact_repeats_raises_no_alert(rate):
    alerts = sum("regression" in short(seed).cycles(*[rate] * 18) for seed in range(NIGHTS))
    print(f"\nan alert in {alerts / NIGHTS:.2%} after a short baseline, at {rate}")
    assert alerts / NIGHTS <= 0.02


@pytest.mark.parametrize(
    ("rates", "has_cause", "least"), [([0], False, 1), ([0], True, 1), ([0.5] * 6, True, 0.95)]
)
def test_a_fall_from_a_short_baseline_is_caught(rates, has_cause, least):
    cases = map(short, range(NIGHTS))
    caught = sum("regression" in case.cycles(*rates, has_cause=has_cause) for case in cases)
    print(f"\ncaught {caught / NIGHTS:.2%} after a short baseline, at {rates[0]}")
    assert caught / NIGHTS >= least


def test_fishers_test_agrees_with_the_tea_tasting():
    assert chance_of_so_few(0, 4, 4, 4) == pytest.approx(1 / 70)
    assert chance_of_so_few(1, 4, 3, 4) == pytest.approx(17 / 70)
