"""A run's figures by slice, tag and suite. Each table names the filter that finds a row's cases."""

from collections.abc import Iterable, Iterator
from typing import Any

from assay.core.views.blocks import Block, Table, Text, and_more, bold, dim
from assay.core.views.text import column_name, one_line, percent, percent_range
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import Summary, Totals
from assay.reports.html.blocks import as_page_blocks
from assay.reports.retrieval import retrieval_table
from assay.reports.run import suite_table
from assay.reports.slices import slices_view
from assay.reports.wording import counts_in_words, value_words

_MOST_TAGS = 500


def breakdowns(result: StoredRun) -> Iterator[dict[str, Any]]:
    for variable, table in zip(result.slices, slices_view(result), strict=True):
        yield _breakdown(variable, "slice", [table])
    if result.summary.tags:
        yield _breakdown("tag", "tag", _by_tag(result.summary))
    if len(result.summary.suites) > 1 or result.pass_at_k or result.retrieval:
        yield _breakdown("suite", "suite", [suite_table(result), retrieval_table(result)])


def _breakdown(by: str, filter_name: str, blocks: Iterable[Block]) -> dict[str, Any]:
    return {"by": one_line(by), "filter": filter_name, "blocks": as_page_blocks(blocks)}


def _by_tag(summary: Summary) -> Iterator[Block]:
    """A page has room for the columns side by side, where the terminal gives each a row."""
    tags = sorted({key[0] for key in summary.tags})
    columns = list(dict.fromkeys(key[1:] for key in summary.tags))
    names = (column_name(*column) for column in columns)
    rows = [
        [tag, *(_rate(summary.tags.get((tag, *column))) for column in columns)]
        for tag in tags[:_MOST_TAGS]
    ]
    yield Table(("tag", *(name or "no model" for name in names)), rows)
    yield and_more(len(tags) - _MOST_TAGS)


def _rate(totals: Totals | None) -> Text:
    if not totals:
        return None
    interval = totals.interval and f"({percent_range(totals.interval)})"
    counts = counts_in_words({str(outcome): count for outcome, count in totals.counts.items()})
    return bold(percent(totals.pass_rate)), interval, dim(counts)


def slices_by_position(result: StoredRun) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for variable, parts in result.slices.items():
        for value, part in parts.items():
            for case in part.cases():
                name = one_line(f"{variable}: {value_words(value)}")
                found.setdefault(case.position, []).append(name)
    return found
