from collections import Counter
from itertools import product

import pytest

from assay.evals.statistics.paired import Rate
from assay.evals.statistics.repeats import from_counts, from_first_samples

N = 5


def expectation(chance, estimate):
    """Over every way that N samples can fall."""
    return sum(
        chance ** sum(passes) * (1 - chance) ** (N - sum(passes)) * estimate(passes)
        for passes in product((True, False), repeat=N)
    )


@pytest.mark.parametrize(("chance", "k"), list(product((0.2, 0.7), (1, 3, 5))))
def test_the_estimates_are_unbiased(chance, k):
    def whole(passes):
        return from_counts(Counter([Rate(sum(passes), N)]), N)

    def stopped(passes, failures):
        ends = [n + 1 for n, passed in enumerate(passes) if not passed][failures - 1 :]
        drawn = passes[: ends[0]] if ends else passes
        return from_first_samples([(drawn, len(drawn) < N)], N)

    some, every = pytest.approx(1 - (1 - chance) ** k), pytest.approx(chance**k)
    assert expectation(chance, lambda passes: whole(passes).pass_at_k[k]) == some
    assert expectation(chance, lambda passes: whole(passes).pass_hat_k[k]) == every
    assert expectation(chance, lambda passes: stopped(passes, 1).pass_hat_k[k]) == every
    assert expectation(chance, lambda passes: stopped(passes, k).pass_at_k[k]) == some


def test_a_run_gives_them_and_withholds_what_stopping_hid(project, graded):
    def run(*flags):
        replies = {0: iter("yyyy"), 1: iter("nyyn")}
        ran = graded(
            lambda _, n: "ok" if next(replies[n]) == "y" else "no",
            "-j1",
            *flags,
            count=2,
            repeats=4,
        )
        return ran.json["suites"][0]["columns"][0]

    column = run()
    assert column["pass_at_k"] == pytest.approx({"1": 0.75, "2": 11 / 12, "3": 1, "4": 1})
    assert column["pass_hat_k"] == pytest.approx({"1": 0.75, "2": 7 / 12, "3": 0.5, "4": 0.5})
    assert "4  75%     100%    50%" in project.assay("show").out
    column = run("--stop-early")
    assert (column["pass_at_k"]["4"], column["pass_hat_k"]["4"]) == (None, 0.5)
