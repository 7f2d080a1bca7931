"""All that the page shows, as the one document that its script reads."""

from collections.abc import Iterator
from typing import Any

from assay.core.encoding import count_of
from assay.core.errors import NOT_PASSING, InputError
from assay.core.views.blocks import (
    Block,
    Fields,
    Heading,
    Items,
    Section,
    Table,
    Text,
    Verbatim,
    spans,
)
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import one_line
from assay.evals.comparison.cases import compare_sides
from assay.evals.comparison.sides import Side
from assay.evals.results.comparison import Comparison
from assay.evals.results.run import StoredRun
from assay.evals.results.summary import Column, Totals
from assay.ledger.database import Ledger
from assay.reports.comparison import comparison_view, conclusion, difference_words
from assay.reports.history import Pace, PastRun, history_of, short_identity
from assay.reports.html.cells import Grid
from assay.reports.metrics import metric_line
from assay.reports.wording import VERDICTS, notes

MOST_CASES = 200_000
_MOST_COLUMNS_COMPARED = 8
_PLOTTED = ("cases", "passed", "trials", "interval", "seconds")


def page_data(result: StoredRun) -> dict[str, Any]:
    record, count = result.record, result.summary.totals.cases
    if count > MOST_CASES:
        raise InputError(
            f"The run {result.name} has {count:,} cases, and a page holds {MOST_CASES:,}. "
            "Use `assay report --format markdown` or `assay export`."
        )
    comparison = result.gate and result.gate.comparison
    sums: dict[Column, tuple[Totals, Pace]] = {}
    with result.ledger() as ledger:
        grid = Grid(ledger, count, comparison.changes if comparison else [])
        for case in result.cases():
            if case.outcome:
                grid.add(case)
                totals, pace = sums.setdefault((case.model, case.prompt), (Totals(), Pace()))
                totals.add(case, case.outcome)
                pace.add(case)
        against_first = dict(_against_first(ledger, result, list(sums)))
    history = history_of(result)
    outcome, verdict = VERDICTS[result.exit_code]
    columns = list(dict.fromkeys([*sums, *_columns_in(history)]))
    told = [*map(metric_line, result.metrics), *notes(result)]
    return {
        "run": result.name,
        "started": record.started,
        "seconds": record.finished and record.finished - record.started,
        "version": record.assay_version,
        "outcome": outcome,
        "verdict": verdict.capitalize(),
        "counts": result.counts,
        "suites": [one_line(suite.name) for suite in record.suites],
        "failedSuites": [
            one_line(name)
            for name, suite in result.summary.suites.items()
            if suite.outcome == "fail"
        ],
        "notes": [*map(one_line, told), *_limits(grid)],
        "baseline": comparison and _baseline(comparison),
        "columns": [
            {"model": model and one_line(model), "prompt": prompt and one_line(prompt)}
            for model, prompt in columns
        ],
        "summaries": [
            _summary(result, column, *sums[column]) | {"against": against_first.get(column)}
            for column in sums
        ],
        "causes": [
            {"cause": c, "samples": n, "ofModel": c in NOT_PASSING, "remedy": REMEDIES[c]}
            for c, n in grid.causes.most_common()
        ],
        "history": [_past_run(run, columns) for run in history],
        "rows": list(grid.rows.values()),
        "texts": grid.texts.table(),
    }


def _summary(result: StoredRun, column: Column, totals: Totals, pace: Pace) -> dict[str, Any]:
    model = result.record.models.get(column[0] or "")
    return {
        "identity": model and short_identity(model.identity),
        "counts": totals.counts,
        "rate": totals.pass_rate,
        "interval": totals.interval,
        "score": totals.score,
        "seconds": pace.seconds,
        "tokensIn": totals.prompt_tokens,
        "tokensOut": totals.output_tokens,
    }


def _against_first(
    ledger: Ledger, result: StoredRun, columns: list[Column]
) -> Iterator[tuple[Column, dict[str, str]]]:
    with_model = [column for column in columns if column[0]][:_MOST_COLUMNS_COMPARED]
    sides = [Side(result.record, model, prompt or "") for model, prompt in with_model]
    for column, side in zip(with_model[1:], sides[1:], strict=True):
        try:
            rate = compare_sides(ledger, sides[0], side).pass_rate
        except InputError:  # They share no case, or were stopped early.
            continue
        yield column, {"verdict": rate.verdict, "words": difference_words(rate)}


def _columns_in(history: list[PastRun]) -> Iterator[Column]:
    return ((point.model, point.prompt) for run in reversed(history) for point in run.points)


def _past_run(run: PastRun, columns: list[Column]) -> dict[str, Any]:
    return {
        "run": run.run,
        "started": run.started,
        "modelChanges": [*map(one_line, run.model_changes)],
        "otherChanges": [*map(one_line, run.other_changes)],
        "points": [
            {
                "suite": one_line(point.suite or ""),
                "column": columns.index((point.model, point.prompt)),
                **{name: getattr(point, name) for name in _PLOTTED},
            }
            for point in run.points
        ],
    }


def _baseline(comparison: Comparison) -> dict[str, Any]:
    blocks = [_block(block) for block in comparison_view(comparison) if block]
    return {"conclusion": one_line(conclusion(comparison)), "blocks": blocks}


def _block(block: Block) -> dict[str, Any]:
    """In the form that the page's script draws."""
    match block:
        case Heading(text):
            return {"text": _plain(text)}
        case Items(lines):
            return {"lines": [*map(_plain, lines)]}
        case Table(header, rows):
            return {"header": header, "rows": [[*map(_plain, row)] for row in rows]}
        case Fields() | Section() | Verbatim():
            raise TypeError(f"The page cannot draw {type(block).__name__}.")
        case _:
            return {"lines": [_plain(block)]}


def _plain(text: Text) -> str:
    return one_line(" ".join(s if isinstance(s, str) else s.text for s in spans(text)))


def _limits(grid: Grid) -> Iterator[str]:
    if grid.samples_left_out:
        left_out = count_of(grid.samples_left_out, "sample")
        yield f"This page counts {left_out} that it does not show. `assay export` has them all."
    if cut := sum(not isinstance(text, str) for text in grid.texts.table()):
        yield (
            f"{count_of(cut, 'text')} of over {grid.texts.limit:,} characters "
            "lost their middle here, to keep the page quick. `assay show` has them whole."
        )
