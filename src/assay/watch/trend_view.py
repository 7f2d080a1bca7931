"""Trends and baselines, for people."""

from collections.abc import Iterator

from assay.core.views.blocks import Block, Section, Table, Text, badge
from assay.core.views.text import case_title, count_or_blank, percent_range
from assay.watch.state import Watched
from assay.watch.trend import FEWEST_SAMPLES, Trend

_COLOURS = {"broken": "fail", "flaky": "error", "too few samples": "skip", "stable": "pass"}
_MARKS = {"pass": ".", "fail": "F", "error": "E", "skip": "s"}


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
