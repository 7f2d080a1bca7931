"""What a cycle writes: its Markdown report, its rows of trend.csv, and the text of an alert."""

import difflib
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from assay.core.encoding import count_of, shorten
from assay.core.errors import ExitCode
from assay.core.views.blocks import Block, Fields, Heading, Items, Section, Table, Verbatim
from assay.core.views.terminal import as_terminal
from assay.core.views.text import case_title, duration, one_line, percent
from assay.reports.documents import timestamp
from assay.reports.findings import answer_of, evidence, marker_hits, markers_in_words
from assay.reports.wording import counts_in_words
from assay.watch.cycle import Cycle, Observation

TREND_COLUMNS = (
    *("stamp", "time", "run", "suite", "id", "prompt", "model", "outcome", "cause", "finding"),
    *("passed", "trials", "baseline_passed", "baseline_trials", "markers_hit", "markers"),
    *("seconds", "characters", "output_tokens", "fingerprint"),
)
_DIFF_LINES = 40
_NAMED = 2


def headline(cycle: Cycle) -> str:
    parts = [counts_in_words(cycle.result.counts if cycle.result else {})]
    findings = [observation.finding for observation in cycle.observations]
    for finding, words in (
        ("regression", "newly regressed"),
        ("still regressed", "still regressed"),
        ("recovered", "recovered"),
        ("outage", "untested for an outage"),
    ):
        if finding in findings:
            parts.append(f"{findings.count(finding)} {words}")
    return ", ".join(filter(None, parts)) or "nothing ran"


class CycleResult(Struct, frozen=True, kw_only=True):
    """What one cycle of watching ran and found."""

    stamp: str
    run: str | None
    counts: dict[str, int] | None
    summary: str
    regressions: list[str]  # Those that this cycle found.
    report: Path
    exit_code: ExitCode  # The run's, or 1 while a regression is open.


def cycle_result(cycle: Cycle, out: Path) -> CycleResult:
    result, seen = cycle.result, cycle.observations
    exit_code = result.exit_code if result else ExitCode.BAD_INPUT
    return CycleResult(
        stamp=cycle.stamp,
        run=result.name if result else None,
        counts=result.counts if result else None,
        summary=headline(cycle),
        regressions=[case_title(s.case) for s in seen if s.finding == "regression"],
        report=out / f"report-{cycle.stamp}.md",
        exit_code=ExitCode.FAILED if any(s.watched.standing.regressed for s in seen) else exit_code,
    )


def trend_rows(cycle: Cycle) -> Iterator[list[object]]:
    for seen in cycle.observations:
        case, baseline = seen.case, seen.watched.standing.baseline
        yield [
            *(cycle.stamp, timestamp(cycle.started), cycle.result and cycle.result.name),
            *(case.suite, case.id, case.prompt, case.model, case.outcome, case.cause, seen.finding),
            *(seen.level.passed, seen.level.trials),
            *((baseline.passed, baseline.trials) if baseline else (None, None)),
            *(marker_hits(seen.sample) or (None, None)),
            *(round(seen.sample.usage.seconds, 3), len(seen.sample.output)),
            *(seen.sample.usage.output_tokens, case.fingerprint),
        ]


def regressions_text(regressed: list[Observation]) -> str:
    """Its first line says all, since a phone or a subject line shows no more."""
    paragraphs = [_regression_text(seen) for seen in regressed]
    if len(regressed) > 1:
        titles = [case_title(seen.case) for seen in regressed]
        more = f" and {len(titles) - _NAMED:,} more" if len(titles) > _NAMED else ""
        named = f"{len(titles):,} cases ({', '.join(titles[:_NAMED])}{more})"
        paragraphs.insert(0, _fall(named, regressed))
    return "\n\n".join(paragraphs)


def _fall(what: str, regressed: list[Observation]) -> str:
    standings = [seen.watched.standing for seen in regressed]
    before, now = (
        percent(fmean(level.passed / level.trials for level in levels if level))
        for levels in ([s.baseline for s in standings], [s.regressed for s in standings])
    )
    changed = dict.fromkeys(change for seen in regressed for change in seen.changed_since_baseline)
    return one_line(
        f"{what} fell from {before} to {now}; changed: {', '.join(changed) or 'nothing'}"
    )


def _regression_text(seen: Observation) -> str:
    standing = seen.watched.standing
    lines = [
        f"passed {standing.regressed}, against {standing.baseline} in its baseline",
        f"changed since the baseline: {', '.join(seen.changed_since_baseline) or 'nothing'}",
        *(f"{count_of(n, 'sample')}: {way}" for way, n in seen.ways_of_failing.most_common(3)),
        f"got: {shorten(answer_of(seen.sample), 300) or '(nothing)'}",
        "If this level is the one you want, run `assay baseline accept`.",
    ]
    title = _fall(f"Regression: {case_title(seen.case)}", [seen])
    return "\n".join(as_terminal([Section(title, lines)]))


def recovery_text(seen: Observation) -> str:
    baseline = seen.watched.standing.baseline
    return f"Recovered: {case_title(seen.case)} passed {seen.level}; its baseline is {baseline}."


def cycle_view(cycle: Cycle, warnings: list[str], outages: list[str]) -> Iterator[Block]:
    yield Heading(f"Cycle {cycle.stamp}", level=1)
    run = f" Run {cycle.result.name}." if cycle.result else ""
    yield f"{timestamp(cycle.started)}: {headline(cycle)}.{run}"
    recoveries = [recovery_text(seen) for seen in cycle.observations if seen.finding == "recovered"]
    for title, items in (("Warnings", warnings), ("Outage", outages), ("Recovered", recoveries)):
        if items:
            yield Heading(title)
            yield Items(items)
    failures = [s for s in cycle.observations if s.sample.outcome != "pass" and s.level.trials]
    if failures:
        yield Heading("Failures")
    for seen in sorted(failures, key=lambda seen: not seen.watched.standing.regressed):
        yield Section(f"{case_title(seen.case)}: {seen.finding}", list(_failure(seen)))
    if cycle.observations:
        yield Heading("Cases")
        header = ("Case", "Outcome", "Finding", "Passed", "Baseline", "Markers", "Time", "Length")
        yield Table(header, [_row(seen) for seen in cycle.observations])


def _row(seen: Observation) -> list[str]:
    case, sample = seen.case, seen.sample
    ran = bool(seen.level.trials)
    return [
        case_title(case),
        f"{case.outcome}: {case.cause}" if case.cause else str(case.outcome),
        seen.finding or "",
        str(seen.level) if ran else "",
        str(seen.watched.standing.baseline or ""),
        markers_in_words(sample),
        duration(sample.usage.seconds) if ran else "",
        count_of(len(sample.output), "character") if ran else "",
    ]


def _failure(seen: Observation) -> Iterator[Block]:
    baseline = seen.watched.standing.baseline or "not yet set"
    facts = [("passed", f"{seen.level} in this cycle; its baseline is {baseline}")]
    facts += evidence(seen.sample)
    if seen.green:
        changed = ", ".join(seen.changed_since_green) or "nothing"
        facts.append(("last green", f"{seen.green.stamp}; changed since then: {changed}"))
    else:
        facts.append(("last green", "never"))
    yield Fields(facts)
    if seen.green and seen.green.answer:  # It may have been pruned.
        before, now = seen.green.answer.splitlines(), seen.sample.output[:2000].splitlines()
        lines = list(difflib.unified_diff(before, now, "last green", "now", lineterm="", n=1))
        yield Verbatim("\n".join(lines[:_DIFF_LINES]), "diff")
