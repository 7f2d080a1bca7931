"""A comparison in words and tables."""

from collections.abc import Callable, Iterator
from itertools import groupby

from assay.core.encoding import count_of
from assay.core.views.blocks import Block, Heading, Items, Table, Text, and_more
from assay.core.views.text import count_or_blank, duration, percent
from assay.evals.results.comparison import CaseResult, Change, Comparison, Gate, Measure, SideFacts
from assay.evals.statistics.paired import Difference
from assay.evals.statistics.rates import Interval
from assay.reports.totals import SPEED_HEADER, speed_cells
from assay.reports.wording import value_words

_CHANGES_SHOWN = 30

_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "seconds": ("time a sample", duration),
    "prompt_tokens": ("tokens in", "{:,.1f}".format),
    "output_tokens": ("tokens out", "{:,.1f}".format),
    "output_tokens_per_second": ("tokens out a second, prompt included", "{:,.1f}".format),
    "score": ("score", "{:.3g}".format),
}


def _signed(value: float, show: Callable[[float], str]) -> str:
    return ("-" if value < 0 else "+" if value else "") + show(abs(value))


def _span(interval: Interval | None, show: Callable[[float], str]) -> str:
    return " to ".join(_signed(end, show) for end in interval or ())


def _points(share: float) -> str:
    return f"{share * 100:.1f}".removesuffix(".0") if share < 0.1 else f"{share * 100:.0f}"


def difference_words(rate: Difference) -> str:
    return f"{_signed(rate.difference, _points)} points ({_span(rate.interval, _points)})"


def conclusion(comparison: Comparison) -> str:
    whole = comparison.pass_rate
    parts = [(part.name, part.pass_rate) for part in comparison.parts]
    parts += [(f"{s.variable} {value_words(s.value)}", s.pass_rate) for s in comparison.slices]
    exceptions = [
        f"{rate.verdict} in {name}"
        for name, rate in parts
        if rate.shown_by and rate.verdict != whole.verdict
    ]
    if not exceptions:
        return _in_words(whole)
    overall = f"B is {whole.verdict}" if whole.shown_by else "the data cannot tell A and B apart"
    return f"B is {' and '.join(exceptions)}. Over all, {overall}: {difference_words(whole)}."


def _in_words(rate: Difference) -> str:
    cases = count_of(rate.cases, "case")
    if rate.shown_by == "cases":
        return (
            f"B is {rate.verdict} than A, by {_points(abs(rate.difference))} points over {cases}."
        )
    if rate.shown_by == "repeats":
        these = "this case" if rate.cases == 1 else f"these {cases}"
        return (
            f"B is {rate.verdict} than A on {these}: the repeats differ by more than chance "
            "explains. That does not show that it would be on other cases."
        )
    low, high = rate.interval
    return (
        f"The data cannot tell A and B apart, which does not make them equal: over {cases}, the "
        f"true difference could be from {_signed(low, _points)} to {_signed(high, _points)} "
        "points. More cases or repeats would narrow that."
    )


def comparison_view(comparison: Comparison) -> Iterator[Block]:
    yield from _figures(comparison)
    yield conclusion(comparison)


def _figures(comparison: Comparison) -> Iterator[Block]:
    yield Table(
        ("", "run", "model", "prompt", "samples", "model errors", "lost to the surroundings"),
        [_side_row("A", comparison.a), _side_row("B", comparison.b)],
    )
    yield Table(("", "A", "B", "B - A", "95% interval"), list(_measure_rows(comparison)))
    yield Table(("", *SPEED_HEADER[1:]), list(_speed_rows(comparison)))
    yield Table(("metric", "A", "B"), [[a.name, a.shown, b.shown] for a, b in comparison.metrics])
    yield Table(
        ("suite", "model", "prompt", "cases", "A", "B", "B - A", "joint interval", "B is"),
        [
            [
                *(part.suite, part.model, part.prompt, f"{part.pass_rate.cases:,}"),
                *_rate_cells(part.pass_rate),
                part.pass_rate.verdict if part.pass_rate.shown_by else "",
            ]
            for part in comparison.parts
        ],
    )
    yield from _slice_tables(comparison)
    yield from _changes(comparison)
    yield Items(comparison.notes)


def _speed_rows(comparison: Comparison) -> Iterator[list[str]]:
    """The mean is among the measures, with its interval."""
    for letter, side in zip("AB", (comparison.a, comparison.b), strict=True):
        if side.speed and side.speed.samples:
            yield [letter, *speed_cells(side.speed)[1:]]


def _slice_tables(comparison: Comparison) -> Iterator[Table]:
    shown = {"seconds": "time", "output_tokens": "tokens out", "score": "score"}
    for variable, parts in groupby(comparison.slices, lambda part: part.variable):
        rows = [
            [
                *(value_words(part.value), f"{part.pass_rate.cases:,}"),
                *_rate_cells(part.pass_rate),
                part.pass_rate.verdict if part.pass_rate.shown_by else "",
                *(_from_to(part.measures.get(name), _MEASURES[name][1]) for name in shown),
            ]
            for part in parts
        ]
        figures = ("cases", "A", "B", "B - A", "joint interval", "B is", *shown.values())
        yield Table((variable, *figures), rows)


def _from_to(measure: Measure | None, show: Callable[[float], str]) -> str:
    return f"{show(measure.a)} to {show(measure.b)}" if measure else ""


def gate_view(gate: Gate) -> Iterator[Block]:
    if gate.comparison:
        yield Heading("The baseline (A) and this run (B)")
        yield from _figures(gate.comparison)  # The gate has its own verdict.


def _side_row(letter: str, side: SideFacts) -> list[str]:
    counts = map(count_or_blank, (side.samples, side.model_errors, side.lost))
    return [letter, side.run, ", ".join(side.models), ", ".join(side.prompts), *counts]


def _rate_cells(rate: Difference) -> list[str]:
    difference = f"{_signed(rate.difference, _points)} points"
    return [percent(rate.a), percent(rate.b), difference, _span(rate.interval, _points)]


def _measure_rows(comparison: Comparison) -> Iterator[list[str]]:
    yield ["samples passing", *_rate_cells(comparison.pass_rate)]
    sides = (comparison.a, comparison.b)
    is_told_apart = all(side.speed and side.speed.generation_tokens_per_second for side in sides)
    for name, measure in comparison.measures.items():
        if name == "output_tokens_per_second" and is_told_apart:
            continue
        label, show = _MEASURES[name]
        difference = _signed(measure.difference, show)
        yield [label, show(measure.a), show(measure.b), difference, _span(measure.interval, show)]


def _changes(comparison: Comparison) -> Iterator[Block]:
    changes = comparison.changes
    flips = [change.b.outcome == "pass" for change in changes if change.flipped]
    if not flips:
        yield "No case flipped."
    else:
        yield Heading(
            f"{count_of(len(flips), 'case')} flipped: "
            f"{flips.count(False):,} passing only in A, {flips.count(True):,} only in B"
        )
    telling = [change for change in changes if change.flipped or change.beyond_chance]
    rows = [_change_row(change, comparison.b) for change in telling[:_CHANGES_SHOWN]]
    yield Table(("case", "model", "prompt", "A", "B", ""), rows)
    yield and_more(len(telling) - _CHANGES_SHOWN)


def _change_row(change: Change, side: SideFacts) -> list[Text]:
    return [
        change.id if change.id == change.suite else f"{change.suite}/{change.id}",
        change.b.model if len(side.models) > 1 else "",
        change.b.prompt if len(side.prompts) > 1 else "",
        result_words(change.a),
        result_words(change.b),
        "beyond chance" if change.beyond_chance else "",
    ]


def result_words(result: CaseResult) -> str:
    counts = f" {result.passed} of {result.trials}" if result.trials > 1 else ""
    return f"{result.outcome}{counts}"
