"""Trends and baselines, for people."""

from collections.abc import Iterator
from pathlib import Path

from assay.core.errors import InputError, likely_meant
from assay.core.views.blocks import Block, Section, Table, Text, badge
from assay.core.views.text import case_title, count_or_blank, percent_range
from assay.ledger.database import Ledger
from assay.ledger.runs import recent_runs
from assay.watch.state import Watched
from assay.watch.trend import FEWEST_SAMPLES, Trend, trends

_COLOURS = {"broken": "fail", "flaky": "error", "too few samples": "skip", "stable": "pass"}
_MARKS = {"pass": ".", "fail": "F", "error": "E", "skip": "s"}


def chosen_trends(ledger: Ledger, suite: str | None, model: str | None) -> Iterator[Trend]:
    names: list[str | None] = [None] if suite is None else [*_suites_called(ledger, suite)]
    return (t for name in names for t in trends(ledger, name) if model in (None, t.model))


def _suites_called(ledger: Ledger, wanted: str) -> list[str]:
    known = {suite.name: suite.path for run in recent_runs(ledger) for suite in run.suites}
    if wanted in known:
        return [wanted]
    below = [
        n
        for n, path in known.items()
        if Path(path).resolve().is_relative_to(Path(wanted).resolve())
    ]
    if not below:
        raise InputError(f"No run has a suite {wanted!r}. {likely_meant(wanted, known)}")
    return sorted(below)


def trend_view(found: list[Trend]) -> Iterator[Block]:
    found.sort(key=lambda trend: list(_COLOURS).index(trend.verdict))
    rows: list[list[Text]] = [
        [
            badge(_COLOURS[trend.verdict], trend.verdict),
            case_title(trend),
            f"{trend.passed} of {trend.trials}",
            percent_range(trend.interval),
            count_or_blank(trend.outages),
            "".join(_MARKS[outcome] for outcome in trend.recent),
        ]
        for trend in found
    ]
    header = ("", "case", "passed", "95% interval", "outages", "latest runs")
    yield Table(header, rows, "There is no history yet. `assay watch` and `assay run` make it.")
    for trend in found:
        if trend.tier_conflict or trend.remedy:
            yield Section(case_title(trend), [trend.tier_conflict, trend.remedy])
    if any(trend.verdict == "too few samples" for trend in found):
        yield (
            f"A verdict needs {FEWEST_SAMPLES} samples since the last change. Running a suite "
            "again draws the same seeds: use --repeats or `assay watch`."
        )


def baseline_table(watched: list[Watched]) -> Table:
    rows = [
        [
            case_title(case),
            str(case.standing.baseline or "not yet"),
            f"since {case.regressed_since}: {case.standing.regressed}"
            if case.standing.regressed
            else "",
        ]
        for case in watched
    ]
    none_yet = "There are no baselines yet. `assay watch` measures them."
    return Table(("case", "baseline", "open regression"), rows, none_yet)
