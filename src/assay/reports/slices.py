"""A run's figures for each value of a variable."""

from collections.abc import Iterator

from assay.core.encoding import shorten
from assay.core.views.blocks import Block, Table, Text
from assay.evals.results.run import StoredRun
from assay.reports.classification import SCORE_HEADER, score_cells
from assay.reports.decision import standing_words
from assay.reports.totals import (
    REPEATS_HEADER,
    SPEED_HEADER,
    TOTALS_HEADER,
    repeats_cells,
    speed_cells,
    totals_cells,
)
from assay.reports.wording import value_words

_SPEEDS_SHOWN = 5  # The rest are of the model, and the same in every slice.


def slices_view(result: StoredRun) -> Iterator[Block]:
    suites = result.summary.suites
    columns = [(name, *column) for name, suite in suites.items() for column in suite.columns]
    differs = [len(set(part)) > 1 for part in zip(*columns, strict=True)]
    figures = (
        *TOTALS_HEADER,
        *SCORE_HEADER,
        *REPEATS_HEADER,
        "verdict",
        *SPEED_HEADER[:_SPEEDS_SHOWN],
    )
    for variable, parts in result.slices.items():
        rows = [
            [value_words(value) if first else "", *row]
            for value, part in parts.items()
            for first, row in ((not n, row) for n, row in enumerate(_rows(part, differs)))
        ]
        yield Table((shorten(variable, 60), "suite", "model", "prompt", *figures), rows)


def _rows(part: StoredRun, differs: list[bool]) -> Iterator[list[Text]]:
    verdicts = {
        (suite, each.model, each.prompt): standing_words(each, decision)
        for decision in part.decisions
        for suite in decision.suites
        for each in decision.candidates
    }
    for name, suite in part.summary.suites.items():
        for column, totals in suite.columns.items():
            key = (name, *column)
            yield [
                *(word if is_needed else "" for word, is_needed in zip(key, differs, strict=True)),
                *totals_cells(totals),
                *score_cells(totals),
                *repeats_cells(part.pass_at_k.get(key)),
                verdicts.get(key),
                *speed_cells(part.speed([name], column))[:_SPEEDS_SHOWN],
            ]
