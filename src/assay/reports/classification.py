"""The figures of suites with `classify` or `examples`, for people."""

from collections.abc import Iterator

from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Section, Table, and_more, bold
from assay.core.views.text import column_name, count_or_blank, percent, percent_range
from assay.evals.results.summary import Column, SuiteSummary, Summary, Totals
from assay.evals.statistics.classification import Classification, LabelScores
from assay.ledger.records import SuiteRules

SCORE_HEADER = ("accuracy", "macro F1")

_LABELS_SHOWN = 12
_LABELS_IN_A_MATRIX = 8
_PAIRS_SHOWN = 5
_THRESHOLDS_SHOWN = (0.5, 0.7, 0.9, 0.99)


def score_cells(totals: Totals) -> list[str]:
    """Under `SCORE_HEADER`. Blank for cases without `classify`."""
    if not (scores := totals.classification):
        return ["", ""]
    low, high = scores.intervals["macro_f1"] or (0, 1)
    return [
        f"{percent(scores.accuracy)} ({percent_range(scores.intervals['accuracy'])})",
        f"{scores.macro_f1:.2f} ({low:.2f} to {high:.2f})",
    ]


def classification_view(summary: Summary) -> Iterator[Block]:
    """Every model and prompt gets a line, and the most accurate one its details."""
    for name, suite in summary.suites.items():
        if scored := scores_by_column(suite):
            best = _most_accurate(scored)
            title = bold(f"{name} by label"), column_name(*best) and f"for {column_name(*best)}"
            yield Section(title, list(_by_label(scored[best])))
            yield from _confusion(scored[best])
            overall, *by_confidence = overall_view(suite)
            yield Section(bold(f"{name} over all labels"), [overall])
            yield from by_confidence


def scores_by_column(suite: SuiteSummary) -> dict[Column, Classification]:
    found = ((column, totals.classification) for column, totals in suite.columns.items())
    return {column: scores for column, scores in found if scores}


def _most_accurate(scored: dict[Column, Classification]) -> Column:
    return max(scored, key=lambda column: (scored[column].samples, scored[column].accuracy))


def overall_view(suite: SuiteSummary) -> Iterator[Block]:
    scored = scores_by_column(suite)
    best = _most_accurate(scored)
    rows = [
        [
            column_name(*column) or "the target",
            *score_cells(suite.columns[column]),
            count_or_blank(scores.outside),
            count_or_blank(scores.errors),
        ]
        for column, scores in scored.items()
    ]
    guess, nearest = scored[best].majority, scored[best].nearest_neighbours
    if nearest is not None:
        rows.append(["nearest examples alone", percent(nearest), "", "", ""])
    rows.append([f"always {guess.label}", percent(guess.accuracy), f"{guess.macro_f1:.2f}", "", ""])
    yield Table(("", *SCORE_HEADER, "outside the labels", "errors"), rows)
    yield Table(
        ("", "confidence from", "answers", "is right on", "95% interval"),
        [
            [
                column_name(*column) if len(scored) > 1 else "",
                f"{point.threshold:g}",
                *map(percent, (point.coverage, point.accuracy)),
                percent_range(point.interval),
            ]
            for column, scores in scored.items()
            for point in scores.coverage
            if point.threshold in (_THRESHOLDS_SHOWN if len(scored) == 1 else (0.9,))
        ],
    )


def label_cells(own: LabelScores) -> list[str]:
    """Precision, recall, F1 and samples."""
    return [
        percent(own.precision) if own.predicted else "",
        percent(own.recall) if own.support else "",
        f"{own.f1:.2f}",
        f"{own.support:,}",
    ]


def _by_label(scores: Classification) -> Iterator[Block]:
    seen = [(name, s) for name, s in scores.labels.items() if s.support or s.predicted]
    if len(seen) > _LABELS_SHOWN:
        seen.sort(key=lambda item: -(1 - item[1].f1) * (item[1].support + item[1].predicted))
    rows = [[name, *label_cells(own)] for name, own in seen[:_LABELS_SHOWN]]
    yield Table(("label", "precision", "recall", "F1", "samples"), rows)
    yield and_more(len(seen) - _LABELS_SHOWN, "have no more mistakes, and which --json has")


def _confusion(scores: Classification) -> Iterator[Block]:
    if len(scores.labels) <= _LABELS_IN_A_MATRIX:
        rows = [
            [
                truth,
                *(f"{count:,}" for count in scores.confusion[truth].values()),
                *map(count_or_blank, (own.outside, own.errors)),
            ]
            for truth, own in scores.labels.items()
            if own.support
        ]
        yield Table(("truth \\ answer", *scores.labels, "(outside)", "(error)"), rows)
    pairs = [[p.truth, p.predicted, f"{p.count:,}"] for p in scores.worst_pairs[:_PAIRS_SHOWN]]
    yield Table(("truth", "was taken for", "times"), pairs)


def example_notes(rules: SuiteRules) -> Iterator[str]:
    if rules.examples and rules.examples.overlap:
        yield (
            f"{rules.name}: the cases overlap with the examples, which also hold "
            f"{count_of(rules.examples.overlap, 'case')}. No case was shown its own."
        )
    if rules.examples and rules.examples.lacked_model:
        yield (
            f"{rules.name}: examples were picked by spelling. Picking by meaning is better, and "
            "--yes downloads the embedding model for it."
        )
