"""What a case's history says of it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import Literal

from msgspec import Struct

from assay.core.encoding import to_json_text
from assay.core.errors import InputError, likely_meant
from assay.evals.comparison.pairing import (
    CaseTracker,
    Track,
    same_grading,
    same_request,
    with_content,
)
from assay.evals.statistics.rates import wilson
from assay.ledger.database import Ledger
from assay.ledger.queries import CaseKey, samples_of
from assay.ledger.records import CaseRecord, Tier
from assay.ledger.runs import SERVE, namesake_in, recent_runs, run_by_number
from assay.ledger.tables import CASES
from assay.watch.decision import SHORT_BASELINE, PassCount
from assay.watch.state import WATCHED, open_regressions

Verdict = Literal["stable", "flaky", "broken", "too few samples"]

RECENT_SAMPLES = 100
FEWEST_SAMPLES = 12
_NEARLY_ALWAYS = 0.95
_FAILURES_READ = 20


class Trend(Struct, kw_only=True):
    suite: str
    id: str
    prompt: str | None
    model: str | None
    tier: Tier
    verdict: Verdict
    passed: int
    trials: int
    interval: tuple[float, float] | None
    outages: int  # Samples that the surroundings spoiled. They are in no rate.
    recent: list[str]  # The outcome of each run, oldest first, across changes.
    fingerprint: str
    grading_digest: str
    tier_conflict: str | None = None
    remedy: str | None = None


def classify(level: PassCount, repeats_exactly: bool = False) -> Verdict:
    """Twelve samples that agree put the 95% interval beyond 75%, or short of 25%."""
    is_settled = repeats_exactly and level.passed in (0, level.trials)
    if level.trials < (SHORT_BASELINE if is_settled else FEWEST_SAMPLES):
        return "too few samples"
    rate = level.passed / level.trials
    if rate >= _NEARLY_ALWAYS:
        return "stable"
    return "broken" if rate <= 1 - _NEARLY_ALWAYS else "flaky"


def trends(ledger: Ledger, suite: str | None = None, file: str = "") -> Iterator[Trend]:
    """Only live samples count, and none of a run that stopped cases early."""
    draws = dict(
        ledger.rows(
            "SELECT number, coalesce(json_extract(options, '$.draw'), 0) FROM runs "
            "WHERE json_extract(options, '$.stop_early') IS NULL AND command != ?",
            (SERVE,),
        )
    )
    if suite and file:
        for run in recent_runs(ledger):
            if namesake_in(run, suite, file):
                draws.pop(run.number, None)
    regressed = {watched.key: watched.regressed_run for watched in open_regressions(ledger)}
    query = "SELECT DISTINCT suite FROM cases INDEXED BY cases_history ORDER BY suite"
    suites = [suite] if suite else [name for (name,) in ledger.rows(query)]
    for of_case in (found for name in suites for found in _results_by_case(ledger, name, draws)):
        histories: dict[tuple[str | None, str | None], list[CaseRecord]] = {}
        for case in of_case:
            histories.setdefault((case.model, case.prompt), []).append(case)
        found = [
            (_trend(history, draws, _regressed_run(history, draws, regressed)), history)
            for history in histories.values()
        ]
        for trend, history in found:
            trend.id = of_case[0].id
            if trend.verdict == "too few samples" and history[0].greedy:
                watched = WATCHED.get(ledger, (trend.suite, trend.id, trend.model, trend.prompt))
                is_short = watched is not None and watched.standing.is_short
                trend.verdict = classify(PassCount(trend.passed, trend.trials), is_short)
            trend.tier_conflict = _tier_conflict(trend, history[0])
            trend.remedy = _remedy(ledger, trend, history, [other for other, _ in found])
            yield trend


def _results_by_case(
    ledger: Ledger, suite: str, runs: Container[int]
) -> Iterator[list[CaseRecord]]:
    """Newest first. Only places are kept in memory, since a history can have millions of rows."""
    clause = (
        "INDEXED BY cases_history WHERE suite = ? AND source = 'live' AND outcome NOT NULL "
        "AND cause IS NOT 'no_test_input' ORDER BY run DESC, position"
    )
    records = (case for case in ledger.select(CASES, clause, suite) if case.run in runs)
    tracks = CaseTracker()
    places: dict[Track, list[tuple[int, int]]] = {}
    by_id: dict[str, Track] = {}  # A deleted row is left out once another has its number.
    for run, of_run in groupby(records, lambda case: case.run):
        cases = with_content(ledger, of_run)
        track_of = tracks.follow(cases, run_by_number(ledger, run).partial_suites)
        for case in cases:
            if (track := track_of[suite, case.id]) not in places:
                by_id.setdefault(case.id, track)
            places.setdefault(track, []).append((case.run, case.position))
    clause = (
        "JOIN json_each(?) AS place ON run = json_extract(place.value, '$[0]') "
        "AND position = json_extract(place.value, '$[1]') ORDER BY run DESC, position"
    )
    for _, track in sorted(by_id.items()):
        yield with_content(ledger, ledger.select(CASES, clause, to_json_text(places[track])))


def _regressed_run(
    history: list[CaseRecord], draws: dict[int, int], regressed: dict[CaseKey, int | None]
) -> int | None:
    """Watching knows the case by the id that it had in its last cycle."""
    last = next((case for case in history if draws[case.run]), history[0])
    return regressed.get((last.suite, last.id, last.model, last.prompt))


def _level(case: CaseRecord) -> PassCount:
    return PassCount(case.passed + case.extra_passed, case.trials + case.extra_trials)


def _since_last_change(history: list[CaseRecord]) -> list[CaseRecord]:
    """Newest first. An outage hides the model's digest, and is no change."""
    tested = [case for case in history if case.trials]

    def is_unchanged(case: CaseRecord) -> bool:
        latest = tested[0]
        is_renumbered = not case.model and case.id != latest.id and same_request(case, latest)
        is_asked_alike = case.fingerprint == latest.fingerprint or is_renumbered
        return is_asked_alike and same_grading(case, latest)

    return list(takewhile(is_unchanged, tested))


def _independent(cases: list[CaseRecord], draws: dict[int, int]) -> Iterable[CaseRecord]:
    """Runs with the same seeds repeat the same samples, unless their results show otherwise."""
    fullest: dict[tuple[int, str], CaseRecord] = {}  # Seeds come from the draw and the id.
    for case in cases:
        if case.trials > fullest.setdefault((draws[case.run], case.id), case).trials:
            fullest[draws[case.run], case.id] = case

    def repeats_it(case: CaseRecord) -> bool:
        whole = fullest[draws[case.run], case.id]
        return (
            case.passed <= whole.passed and case.trials - case.passed <= whole.trials - whole.passed
        )

    return fullest.values() if all(case.model and repeats_it(case) for case in cases) else cases


def _trend(history: list[CaseRecord], draws: dict[int, int], regressed_run: int | None) -> Trend:
    current = _since_last_change(history)
    # What came before an open regression says nothing of the case as it is now.
    current = [case for case in current if case.run >= (regressed_run or 0)]
    level = PassCount()
    for case in _independent(current, draws):
        # A dozen failures in a row are a break, which older passes must not dilute to a flake.
        is_broken_now = not level.passed and level.trials >= FEWEST_SAMPLES and case.passed
        if level.trials >= RECENT_SAMPLES or is_broken_now:
            break
        level += _level(case)
    latest = current[0] if current else history[0]
    return Trend(
        suite=latest.suite,
        id=latest.id,
        prompt=latest.prompt,
        model=latest.model,
        tier=history[0].tier,
        verdict=classify(level),
        passed=level.passed,
        trials=level.trials,
        interval=wilson(level.passed, level.trials),
        outages=sum(case.repeats - case.trials for case in history[:RECENT_SAMPLES]),
        recent=[str(case.outcome) for case in reversed(history[:20])],
        fingerprint=latest.fingerprint,
        grading_digest=latest.grading_digest,
    )


def _tier_conflict(trend: Trend, latest: CaseRecord) -> str | None:
    fitting = {"stable": "stable", "flaky": "live-flaky", "broken": "quarantined"}.get(
        trend.verdict
    )
    declared = "stable" if trend.tier == "smoke" else trend.tier
    allows_for_it = trend.passed * latest.repeats >= trend.trials * latest.needed
    if fitting in (None, declared) or (declared == "stable" and allows_for_it):
        return None
    if trend.tier == "quarantined" and trend.verdict == "flaky":
        return None
    return f"Declared {trend.tier}, but it is {trend.verdict}. The tier that fits is {fitting}."


def _remedy(
    ledger: Ledger, trend: Trend, history: list[CaseRecord], all_models: list[Trend]
) -> str | None:
    if trend.passed == trend.trials or trend.verdict == "stable":
        return None
    if _fails_only_narrowly(ledger, _since_last_change(history)):
        return "Over-strict: it fails only on emphasis or letter case. Loosen the marker or check."
    if trend.verdict == "too few samples" or trend.model is None:
        return None
    others = [
        other
        for other in all_models
        if other.model != trend.model
        and (other.prompt, other.grading_digest) == (trend.prompt, trend.grading_digest)
    ]
    if holding := [other.model for other in others if other.verdict == "stable"]:
        return f"It holds on {holding[0]}. Give this case the override `model: {holding[0]}`."
    if any(other.verdict != "too few samples" for other in others):
        return "It holds on no tested model: it is at their floor. Simplify it, or go larger."
    return "Try another model: run it with --model and --repeats 12."


def _fails_only_narrowly(ledger: Ledger, cases: list[CaseRecord]) -> bool:
    failures: list[bool] = []
    for case in cases:
        if _level(case).is_spotless:
            continue
        for sample in samples_of(ledger, case):
            if sample.is_trial and sample.outcome != "pass":
                failed = [check for check in sample.checks if check.outcome == "fail"]
                failures.append(bool(failed) and all(check.near_miss for check in failed))
        if len(failures) >= _FAILURES_READ:
            break
    return bool(failures) and all(failures)


def chosen_trends(ledger: Ledger, suite: str | None, model: str | None) -> Iterator[Trend]:
    wanted = [(None, "")] if suite is None else _suites_called(ledger, suite)
    return (
        t for name, file in wanted for t in trends(ledger, name, file) if model in (None, t.model)
    )


def _suites_called(ledger: Ledger, wanted: str) -> Sequence[tuple[str | None, str]]:
    """Each one's name, and its file if it was asked for by a path."""
    ran = {(suite.name, suite.path) for run in recent_runs(ledger) for suite in run.suites}
    if wanted in (known := sorted({name for name, _ in ran})):
        return [(wanted, "")]
    below = {
        name: path
        for name, path in sorted(ran)
        if path and Path(path).resolve().is_relative_to(Path(wanted).resolve())
    }
    if not below:
        raise InputError(f"No run has a suite {wanted!r}. {likely_meant(wanted, known)}")
    return [*below.items()]
