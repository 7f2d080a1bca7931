"""How well answers match their true labels: accuracy, F1, confusion and coverage."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from assay.evals.statistics.rates import Interval, wilson
from assay.ledger.records import Bar, Predictions

_RESAMPLES = 300
_ROUNDING = 1e-9
_WORST_PAIRS = 10
_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class LabelScores(Struct, frozen=True, kw_only=True):
    """A share of nothing is 0, as in scikit-learn."""

    precision: float
    recall: float
    f1: float
    support: int  # Samples whose truth it is. The last two fields are among these.
    predicted: int
    outside: int
    errors: int


class Confused(Struct, frozen=True):
    truth: str
    predicted: str
    count: int


class Guess(Struct, frozen=True):
    """Always answering the commonest label."""

    label: str
    accuracy: float
    macro_f1: float


class Coverage(Struct, frozen=True):
    """The answers whose confidence is at least `threshold`."""

    threshold: float
    coverage: float  # Their share of all samples.
    accuracy: float
    interval: Interval | None


class Classification(Struct, frozen=True, kw_only=True):
    """An error, or an answer that is no label, is never right and is no label's prediction."""

    accuracy: float
    macro_f1: float  # Over the labels that are a truth or a prediction.
    intervals: dict[Literal["accuracy", "macro_f1"], Interval | None]
    samples: int
    outside: int
    errors: int
    majority: Guess
    nearest_neighbours: float | None  # The accuracy of the examples' own vote, with no model.
    coverage: list[Coverage]  # Empty without token probabilities.
    worst_pairs: list[Confused]
    labels: dict[str, LabelScores]
    confusion: dict[str, dict[str, int]]  # By truth, then by prediction.


def classification_of(
    cases: Sequence[Predictions], listed: Sequence[str] = ()
) -> Classification | None:
    """Intervals count cases and not samples, since the repeats of a case tend to agree."""
    support: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    pairs: Counter[tuple[str, str | None]] = Counter()
    for case in cases:
        support[case.truth] += case.samples
        errors[case.truth] += case.errors
        pairs.update((case.truth, label) for label, _ in case.answers)
    if not (samples := support.total()):
        return None
    seen = sorted({*support, *(label for _, label in pairs if label is not None)})
    names = list(dict.fromkeys([*listed, *seen]))
    confusion = {truth: {label: pairs[truth, label] for label in names} for truth in names}
    labels = {}
    for name in names:
        right, predicted = pairs[name, name], sum(row[name] for row in confusion.values())
        labels[name] = LabelScores(
            precision=right / (predicted or 1),
            recall=right / (support[name] or 1),
            f1=2 * right / (support[name] + predicted or 1),
            support=support[name],
            predicted=predicted,
            outside=pairs[name, None],
            errors=errors[name],
        )
    accuracy = sum(pairs[name, name] for name in names) / samples
    macro_f1 = sum(scores.f1 for scores in labels.values()) / len(seen)
    commonest = max(seen, key=support.__getitem__)
    share = support[commonest] / samples
    wrong = [Confused(t, p, n) for (t, p), n in pairs.items() if p is not None and p != t]
    wrong.sort(key=lambda pair: (-pair.count, pair.truth, pair.predicted))
    votes = [case.nearest == case.truth for case in cases if case.nearest is not None]
    return Classification(
        accuracy=accuracy,
        macro_f1=macro_f1,
        intervals={
            "accuracy": wilson(accuracy * len(cases), len(cases)),
            "macro_f1": _f1_interval(cases, seen, macro_f1),
        },
        samples=samples,
        outside=sum(scores.outside for scores in labels.values()),
        errors=errors.total(),
        majority=Guess(commonest, share, 2 * share / (1 + share) / len(support)),
        nearest_neighbours=sum(votes) / len(cases) if votes else None,
        coverage=_coverage(cases, samples),
        worst_pairs=wrong[:_WORST_PAIRS],
        labels=labels,
        confusion=confusion,
    )


def without_errors(case: Predictions) -> Predictions:
    """As it would be, had each lost answer been right."""
    return Predictions(case.truth, case.answers + ((case.truth, None),) * case.errors)


def missed_bars(scores: Classification, bars: dict[Bar, float]) -> Iterator[str]:
    for name, bar in bars.items():
        if name in ("accuracy", "macro_f1"):
            value, where = getattr(scores, name), ""
        else:
            value, label = min(
                (getattr(own, name), label)
                for label, own in scores.labels.items()
                if own.support or (own.predicted and name == "precision")
            )
            where = f" on {label}"
        if value < bar - _ROUNDING:
            shown = math.floor(value * 1000 + _ROUNDING) / 1000  # Never rounded up to the bar.
            yield f"{name} {shown:g}{where}, under the `min_{name}` of {bar:g}"


def _coverage(cases: Sequence[Predictions], samples: int) -> list[Coverage]:
    measured = [
        (confidence, label == case.truth, index)
        for index, case in enumerate(cases)
        for label, confidence in case.answers
        if confidence is not None and label is not None
    ]
    points = []
    for threshold in _THRESHOLDS:
        if kept := [(right, index) for sure, right, index in measured if sure >= threshold]:
            accuracy = sum(right for right, _ in kept) / len(kept)
            count = len({index for _, index in kept})
            interval = wilson(accuracy * count, count)
            points.append(Coverage(threshold, len(kept) / samples, accuracy, interval))
    return points


def _f1_interval(cases: Sequence[Predictions], names: list[str], f1: float) -> Interval | None:
    """Wilson's interval, on as many trials as would give the spread that a bootstrap finds.

    The bootstrap's own percentiles have no width at a perfect score, and with rare labels they
    can miss the score itself.
    """
    import numpy as np

    no_label = len(names)
    number: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    rows = [
        (index, number[case.truth], number.get(label, no_label))
        for index, case in enumerate(cases)
        for label in (*(label for label, _ in case.answers), *[None] * case.errors)
    ]
    owner, truth, answer = np.array(rows).T
    random, scores = np.random.default_rng(0), []
    for _ in range(_RESAMPLES):
        drawn = np.bincount(random.integers(len(cases), size=len(cases)), minlength=len(cases))
        weights = drawn[owner]
        right, support, predicted = (
            np.bincount(of, counted, no_label + 1)[:no_label]
            for of, counted in (
                (truth, weights * (truth == answer)),
                (truth, weights),
                (answer, weights),
            )
        )
        seen = support + predicted
        scores.append(np.mean(2 * right[seen > 0] / seen[seen > 0]))
    variance = float(np.var(scores))
    trials = max(1, min(len(cases), int(f1 * (1 - f1) / variance))) if variance else len(cases)
    return wilson(f1 * trials, trials)
