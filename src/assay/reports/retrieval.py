"""A run's recall and rank, for people."""

from assay.core.views.blocks import Table, Text
from assay.core.views.text import percent
from assay.evals.results.run import StoredRun


def retrieval_table(result: StoredRun) -> Table:
    rows: list[list[Text]] = [
        [
            *key,
            each.among,
            f"{each.cases:,}",
            percent(each.recall),
            f"{each.mean_reciprocal_rank:.2f}",
        ]
        for key, found in result.retrieval.items()
        for each in found
    ]
    return Table(("suite", "model", "prompt", "retrieved among", "cases", "recall", "MRR"), rows)
