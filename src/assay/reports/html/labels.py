"""Suites with `classify`: their scores, and for each column its confusion matrix and coverage."""

from collections.abc import Iterator
from typing import Any

from assay.core.views.text import one_line
from assay.evals.results.summary import Column, Summary
from assay.evals.statistics.classification import Classification
from assay.reports.classification import label_cells, overall_view, scores_by_column
from assay.reports.html.blocks import as_page_blocks


def classified_suites(summary: Summary, columns: list[Column]) -> Iterator[dict[str, Any]]:
    for name, suite in summary.suites.items():
        if scored := scores_by_column(suite):
            best_first = sorted(scored, key=lambda column: -scored[column].accuracy)
            yield {
                "suite": one_line(name),
                "blocks": as_page_blocks(overall_view(suite)),
                "columns": [{"column": columns.index(c)} | _matrix(scored[c]) for c in best_first],
            }


def _matrix(scores: Classification) -> dict[str, Any]:
    return {
        "labels": [
            {
                "name": one_line(name),
                "support": own.support,
                "answers": [(one_line(said), n) for said, n in scores.confusion[name].items() if n],
                "outside": own.outside,
                "errors": own.errors,
                "scores": label_cells(own),
            }
            for name, own in scores.labels.items()
            if own.support or own.predicted
        ],
        "worst": [(one_line(p.truth), one_line(p.predicted), p.count) for p in scores.worst_pairs],
        "coverage": scores.coverage,
    }
