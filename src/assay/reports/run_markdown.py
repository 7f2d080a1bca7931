"""A run as Markdown, for a pull request or a CI summary."""

from collections.abc import Iterator
from itertools import islice

from assay.core.encoding import count_of
from assay.core.errors import MODEL_CAUSES
from assay.core.views.blocks import Block, Heading, Lines, Table, as_markdown
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import case_title
from assay.evals.results.run import RunResult
from assay.ledger.queries import unpassed_cases
from assay.reports.comparison import gate_blocks
from assay.reports.documents import timestamp
from assay.reports.findings import explain, repeats_note, telling_sample
from assay.reports.metrics import metric_table
from assay.reports.terminal import TOTALS_HEADER, totals_cells
from assay.reports.wording import VERDICTS, counts_in_words, notes

_FINDINGS_SHOWN = 50


def run_markdown(result: RunResult) -> Iterator[str]:
    counts = counts_in_words(result.counts)
    yield f"# {VERDICTS[result.exit_code][1].capitalize()}: {counts or 'no cases'}\n"
    yield from as_markdown(_blocks(result))


def _blocks(result: RunResult) -> Iterator[Block]:
    yield Lines([f"Run {result.name}, started {timestamp(result.record.started)}."])
    yield Lines(list(notes(result)))
    yield metric_table(result.metrics)
    yield Table(
        ("suite", "model", "prompt", *TOTALS_HEADER),
        [
            [name, model or "", prompt or "", *totals_cells(totals)]
            for name, suite in result.summary.suites.items()
            for (model, prompt), totals in suite.columns.items()
        ],
    )
    if result.gate:
        yield from gate_blocks(result.gate)
    if causes := result.summary.causes.most_common():
        yield Heading("Errors and skips by cause")
        yield Table(
            ("cause", "cases", "counts as not passing", "to do"),
            [
                [cause, f"{count:,}", "yes" if cause in MODEL_CAUSES else "no", REMEDIES[cause]]
                for cause, count in causes
            ],
        )
    yield from _findings(result)


def _findings(result: RunResult) -> Iterator[Block]:
    with result.ledger() as ledger:
        # The table of causes has told of the cases that say nothing of the model.
        cases = (case for case in unpassed_cases(ledger, result.number) if case.trials)
        for case in islice(cases, _FINDINGS_SHOWN):
            yield Heading(f"{str(case.outcome).capitalize()}: {case_title(case)}")
            lines = explain(case, telling_sample(ledger, case))
            told = [f"{label}: {text}" for label, text in lines if label != "to do"]
            yield Lines([*filter(None, [repeats_note(case)]), *told])
        if more := sum(1 for _ in cases):
            yield Lines([f"And {count_of(more, 'more case')}, which the page of this run has."])
