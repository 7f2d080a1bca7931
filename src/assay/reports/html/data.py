"""All that a run's page shows, as the one document that its script reads.

Every figure and claim is made here, by the code that the terminal uses. The script only draws.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from assay.core.encoding import count_of
from assay.core.errors import NOT_PASSING, InputError
from assay.core.views.remedies import REMEDIES
from assay.core.views.text import duration, one_line, percent, percent_range
from assay.evals.results.comparison import Comparison
from assay.evals.results.decision import Decision
from assay.evals.results.run import StoredRun
from assay.evals.results.slices import SLICED_BY
from assay.evals.results.summary import Column, Totals
from assay.judge.calibration.bar import FEWEST_BAD, FEWEST_GOOD
from assay.reports.comparison import comparison_view, conclusion
from assay.reports.decision import decision_sentence, decision_table, speed_table, standing_words
from assay.reports.history import PastRun, history_of, short_identity
from assay.reports.html.blocks import as_page_block, as_page_blocks
from assay.reports.html.breakdowns import breakdowns, slices_by_position
from assay.reports.html.cells import Grid
from assay.reports.html.labels import classified_suites
from assay.reports.metrics import metric_line
from assay.reports.wording import VERDICTS, counts_in_words, notes

MOST_CASES = 200_000
_PLOTTED = ("cases", "passed", "trials", "interval", "seconds")


def page_data(result: StoredRun) -> dict[str, Any]:
    record, count = result.record, result.summary.totals.cases
    if count > MOST_CASES:
        raise InputError(
            f"The run {result.name} has {count:,} cases, and a page holds {MOST_CASES:,}. "
            "Use `assay report --format markdown` or `assay export`."
        )
    if not result.slices:
        with result.ledger() as ledger:
            variables = SLICED_BY.get(ledger, result.name)
        with suppress(InputError):  # They may have been pruned since.
            result = result.by(variables)
    comparison = result.gate and result.gate.comparison
    sums: defaultdict[Column, Totals] = defaultdict(Totals)
    slices = slices_by_position(result)
    with result.ledger() as ledger:
        grid = Grid(ledger, count, comparison.changes if comparison else [])
        for case in result.cases():
            if case.outcome:
                grid.add(case, slices.get(case.position, []))
                sums[case.model, case.prompt].add(case, case.outcome)
    history = history_of(result)
    outcome, verdict = VERDICTS[result.exit_code]
    columns = list(dict.fromkeys([*sums, *_columns_in(history)]))
    told = [*map(metric_line, result.metrics), *notes(result)]
    return {
        "run": result.name,
        "started": record.started,
        "took": record.finished and duration(record.finished - record.started),
        "version": record.assay_version,
        "outcome": outcome,
        "verdict": verdict.capitalize(),
        "counts": counts_in_words(result.counts),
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
        "cards": [_card(result, column, totals) for column, totals in sums.items()],
        "decisions": [_decision(result, decision, columns) for decision in result.decisions],
        "classified": list(classified_suites(result.summary, columns)),
        "breakdowns": [each for each in breakdowns(result) if each["blocks"]],
        "speed": as_page_block(speed_table(result)),
        "causes": [
            {"cause": c, "samples": n, "ofModel": c in NOT_PASSING, "remedy": REMEDIES[c]}
            for c, n in grid.causes.most_common()
        ],
        "history": [_past_run(run, columns) for run in history],
        "review": _review(result),
        "rows": list(grid.rows.values()),
        "texts": grid.texts.table(),
        "originals": grid.texts.originals(),
    }


def _card(result: StoredRun, column: Column, totals: Totals) -> dict[str, Any]:
    model = result.record.models.get(column[0] or "")
    seconds = result.speed(result.summary.suites, column).seconds
    standings = [
        (each.pass_rate and each.standing, one_line(standing_words(each, decision)))
        for decision in result.decisions
        for each in decision.candidates
        if (each.model, each.prompt) == column
    ]
    facts = [
        counts_in_words({str(outcome): count for outcome, count in totals.counts.items()}),
        totals.score is not None and f"score {totals.score:.3g}",
        seconds and f"{duration(seconds)} a sample",
        totals.output_tokens
        and f"{totals.prompt_tokens:,} tokens in, {totals.output_tokens:,} out",
    ]
    return {
        "identity": model and short_identity(model.identity),
        # With several decisions, no one word is true of all the card's cases.
        "standing": standings[0] if len(standings) == len(result.decisions) == 1 else None,
        "counts": totals.counts,
        "rate": percent(totals.pass_rate),
        "interval": percent_range(totals.interval),
        "facts": [fact for fact in facts if fact],
    }


def _decision(result: StoredRun, decision: Decision, columns: list[Column]) -> dict[str, Any]:
    return {
        "sentence": one_line(decision_sentence(decision, with_suites=len(result.decisions) > 1)),
        "table": as_page_block(decision_table(decision)),
        "candidates": [
            {
                "column": columns.index((each.model, each.prompt)),
                "isBeaten": each.standing == "beaten",
                "rate": each.pass_rate,
                "interval": each.interval,
                "seconds": each.speed.seconds,
            }
            for each in decision.candidates
        ],
    }


def _review(result: StoredRun) -> dict[str, Any]:
    judges = [name for name, model in result.record.models.items() if model.as_judge]
    return {
        "judge": one_line(shlex.quote(judges[0])) if len(judges) == 1 else "",
        "fewestBad": FEWEST_BAD,
        "fewestGood": FEWEST_GOOD,
    }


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
    blocks = as_page_blocks(comparison_view(comparison))
    return {"conclusion": one_line(conclusion(comparison)), "blocks": blocks}


def _limits(grid: Grid) -> Iterator[str]:
    if grid.samples_left_out:
        left_out = count_of(grid.samples_left_out, "sample")
        yield f"This page counts {left_out} that it does not show. `assay export` has them all."
    yield from grid.texts.notes("`assay show` has them whole.")
