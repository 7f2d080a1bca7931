import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from assay.evals.statistics.classification import classification_of, missed_bars
from assay.ledger.records import Predictions

LABELS = ["a", "b", "c", "d", "e"]
OUTSIDE, ERROR = "(outside)", "(error)"
PAIRS = st.lists(
    st.tuples(st.sampled_from(LABELS), st.sampled_from([*LABELS, OUTSIDE, ERROR])), min_size=1
)


def case(truth, answer, confidence=None):
    if answer == ERROR:
        return Predictions(truth, errors=1)
    return Predictions(truth, ((None if answer == OUTSIDE else answer, confidence),))


def scored(pairs, listed=()):
    return classification_of([case(*pair) for pair in pairs], listed)


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=40)
@given(PAIRS)
def test_every_figure_is_that_of_scikit_learn(pairs):
    truths, answers = zip(*pairs, strict=True)
    seen = sorted({*truths, *answers} & {*LABELS})
    ours = scored(pairs, LABELS)
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truths, answers))
    macro = {"average": "macro", "zero_division": 0}
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truths, answers, labels=seen, **macro))
    theirs = metrics.precision_recall_fscore_support(
        truths, answers, labels=LABELS, zero_division=0
    )
    for own, *figures in zip(ours.labels.values(), *theirs, strict=True):
        assert [own.precision, own.recall, own.f1, own.support] == pytest.approx(figures)
    matrix = metrics.confusion_matrix(truths, answers, labels=[*LABELS, OUTSIDE, ERROR])
    assert matrix[: len(LABELS)].tolist() == [
        [*ours.confusion[name].values(), own.outside, own.errors]
        for name, own in ours.labels.items()
    ]
    guesses = [ours.majority.label] * len(truths)
    assert ours.majority.accuracy == pytest.approx(max(map(truths.count, LABELS)) / len(truths))
    assert ours.majority.macro_f1 == pytest.approx(metrics.f1_score(truths, guesses, **macro))
    for name, (low, high) in ours.intervals.items():
        assert 0 <= low <= getattr(ours, name) <= high <= 1
        assert low < high


@settings(max_examples=30)
@given(PAIRS, st.sampled_from(LABELS))
def test_one_more_case_that_is_an_error_raises_no_score(pairs, truth):
    before, after = scored(pairs), scored([*pairs, (truth, ERROR)])
    assert after.accuracy <= before.accuracy
    assert after.macro_f1 <= before.macro_f1
    assert after.errors == before.errors + 1


def test_repeats_that_agree_do_not_narrow_the_intervals():
    once = [case("a", "a"), case("a", "b"), case("b", "b"), case("b", "b")] * 5
    often = [Predictions(c.truth, c.answers * 10) for c in once]
    for name, interval in classification_of(often).intervals.items():
        assert interval == pytest.approx(classification_of(once).intervals[name])


def test_the_interval_of_macro_f1_holds_the_true_value_about_95_times_in_100():
    chance = random.Random(0)

    def draw(count):
        truths = chance.choices(LABELS, [8, 4, 2, 1, 1], k=count)
        return [(t, t if chance.random() < 0.7 else chance.choice(LABELS)) for t in truths]

    true_f1 = metrics.f1_score(*zip(*draw(50_000), strict=True), average="macro")
    intervals = [scored(draw(100)).intervals["macro_f1"] for _ in range(100)]
    assert sum(low <= true_f1 <= high for low, high in intervals) >= 90
    assert max(high - low for low, high in intervals) < 0.4


def test_coverage_is_a_share_of_all_samples():
    sure = [("a", "a", 0.95)] * 5 + [("a", "b", 0.9)]
    found = scored([*sure, ("b", "a", 0.6), ("b", "b", None), ("b", ERROR), ("b", OUTSIDE)])
    points = {point.threshold: (point.coverage, point.accuracy) for point in found.coverage}
    assert (points[0.5], points[0.9], points[0.95]) == ((0.7, 5 / 7), (0.6, 5 / 6), (0.5, 1))
    assert 0.99 not in points
    assert scored([("a", "a")]).coverage == []


def test_the_worst_pairs_come_first():
    found = scored([("a", "b"), *[("c", "a")] * 3, ("a", "a"), ("b", OUTSIDE)])
    assert [(p.truth, p.predicted, p.count) for p in found.worst_pairs] == [
        ("c", "a", 3),
        ("a", "b", 1),
    ]


def test_a_miss_is_never_rounded_up_to_its_bar():
    found = scored([("a", "a")] * 7999 + [("b", "a")] * 2001, LABELS)
    assert list(missed_bars(found, {"accuracy": 0.8, "recall": 0.5, "macro_f1": 0.4})) == [
        "accuracy 0.799, under the `min_accuracy` of 0.8",
        "recall 0 on b, under the `min_recall` of 0.5",
    ]
