"""How a run's cases did in the runs before it."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from assay.core.encoding import count_of
from assay.core.views.text import short_digest
from assay.evals.comparison.cases import lost_samples
from assay.evals.comparison.pairing import (
    CaseTracker,
    Track,
    same_grading,
    same_request,
    with_content,
)
from assay.evals.results.run import StoredRun
from assay.evals.results.speed import without_loading
from assay.evals.results.summary import Column, Totals
from assay.evals.statistics.rates import Interval
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord, RunRecord
from assay.ledger.runs import SERVE, run_by_number
from assay.ledger.tables import CASES

MOST_RUNS = 400
_CASES_READ = 100_000
_FEWEST_RUNS = 3


class Point(Struct, kw_only=True):
    suite: str | None  # None for all of them.
    model: str | None
    prompt: str | None
    cases: int
    passed: int
    trials: int  # Cases that say something of the model. The rest were lost to the surroundings.
    interval: Interval | None
    seconds: float | None  # For one sample.


class PastRun(Struct, kw_only=True):
    run: str
    started: float
    model_changes: list[str]  # Since the run before.
    other_changes: list[str]
    points: list[Point]


class SampleTime:
    """The mean time of a sample, without the time-outs and retries of lost ones."""

    def __init__(self) -> None:
        self._seconds, self._samples = 0.0, 0

    def add(self, case: CaseRecord) -> None:
        if not lost_samples(case):
            self._seconds += case.seconds
            self._samples += case.trials

    @property
    def seconds(self) -> float | None:
        return self._seconds / self._samples if self._samples else None


def history_of(result: StoredRun) -> list[PastRun]:
    """Oldest first, up to this run. Live samples only, of runs whose rates compare with its own."""
    if result.record.command == SERVE:  # Its cases are those of no other run.
        return []
    suites = [suite.name for suite in result.record.suites]
    found: list[tuple[RunRecord, list[tuple[Track, CaseRecord]]]] = []
    read, tracks = 0, CaseTracker()
    with result.ledger() as ledger:
        own = with_content(ledger, result.cases())
        wanted = set(tracks.follow(own, result.record.partial_suites).values())
        for run in islice(_runs_with(ledger, suites, result.number), MOST_RUNS):
            if read >= _CASES_READ and len(found) >= _FEWEST_RUNS:
                break
            clause = "WHERE run = ? AND source = 'live' AND outcome NOT NULL"
            stored = with_content(ledger, ledger.select(CASES, clause, run.number))
            stored = without_loading(ledger, run, stored)
            read += len(stored)
            track_of = tracks.follow(stored, run.partial_suites)
            lacking = {suite for suite, _ in wanted.difference(track_of.values())}
            if lacking & run.partial_suites and _choice(run) != _choice(result.record):
                continue  # The rate of other cases would look like a rise or a fall.
            tracked = ((track_of[case.suite, case.id], case) for case in stored)
            cases = [(t, c) for t, c in tracked if t in wanted and (c.trials or lost_samples(c))]
            if cases:
                found.append((run, cases))
    changes = _Changes()
    return [changes.describe(run, cases) for run, cases in reversed(found)]


def _choice(run: RunRecord) -> object:
    """How a run chose among its cases. Runs that chose alike differ only as the suite did."""
    chosen = [run.options.get(name) for name in ("keywords", "tiers", "limit")]
    return chosen if any(chosen) else run.name


def _runs_with(ledger: Ledger, suites: list[str], up_to: int) -> Iterator[RunRecord]:
    # A --changed run draws only the cases that failed or changed, so its rate would mislead.
    # A race gives each model other cases.
    query = (
        "SELECT number FROM runs WHERE number <= ? AND suites != '[]' "
        "AND json_extract(options, '$.stop_early') IS NULL "
        "AND json_extract(options, '$.race') IS NULL "
        "AND json_extract(options, '$.changed') IS NULL ORDER BY number DESC"
    )
    for (number,) in list(ledger.rows(query, (up_to,))):
        run = run_by_number(ledger, number)
        if not {suite.name for suite in run.suites}.isdisjoint(suites):
            yield run


class _Changes:
    """Remembers what each model and case was when last seen, which an outage does not alter."""

    def __init__(self) -> None:
        self._identities: dict[str, str] = {}
        self._versions: dict[str, str | None] = {}
        self._last_models: list[str] = []
        self._asked: dict[tuple[Track, Column], CaseRecord] = {}

    def describe(self, run: RunRecord, tracked: list[tuple[Track, CaseRecord]]) -> PastRun:
        cases = [case for _, case in tracked]
        models = list(dict.fromkeys(case.model for case in cases if case.model))
        return PastRun(
            run=run.name,
            started=run.started,
            model_changes=list(self._model_changes(run, models)),
            other_changes=[*self._server_changes(run, models), *self._case_changes(tracked)],
            points=_points(cases),
        )

    def _model_changes(self, run: RunRecord, models: list[str]) -> Iterator[str]:
        gone = [model for model in self._last_models if model not in models]
        come = [model for model in models if model not in self._last_models]
        if gone and come:
            yield f"{', '.join(come)} took the place of {', '.join(gone)}"
        self._last_models = models or self._last_models
        for model in filter(run.models.__contains__, models):
            now = run.models[model].identity
            if (before := self._identities.get(model, now)) != now:
                yield f"{model} changed from {short_identity(before)} to {short_identity(now)}"
            self._identities[model] = now

    def _server_changes(self, run: RunRecord, models: list[str]) -> Iterator[str]:
        for model in filter(run.models.__contains__, models):
            now = run.models[model].server_version
            if (before := self._versions.get(model, now)) != now:
                yield f"The server of {model} went from version {before} to {now}"
            self._versions[model] = now

    def _case_changes(self, tracked: list[tuple[Track, CaseRecord]]) -> Iterator[str]:
        edited: dict[str, set[Track]] = {"prompt or settings": set(), "checks": set()}
        for track, case in tracked:
            if not case.trials:
                continue
            key = (track, (case.model, case.prompt))
            for names, is_same in zip(edited.values(), (same_request, same_grading), strict=True):
                if not is_same(self._asked.get(key, case), case):
                    names.add(track)
            self._asked[key] = case
        for what, names in edited.items():
            if names:
                yield f"The {what} of {count_of(len(names), 'case')} changed"


def short_identity(identity: str) -> str:
    """An identity that is no digest holds an address, which a report leaves out."""
    return short_digest(identity) or "an unverified identity"


def _points(cases: list[CaseRecord]) -> list[Point]:
    groups: dict[tuple[str | None, str | None, str | None], tuple[Totals, SampleTime]] = {}
    for case in cases:
        for suite in (None, case.suite):
            key = (suite, case.model, case.prompt)
            if key not in groups:
                groups[key] = Totals(), SampleTime()
            totals, pace = groups[key]
            totals.add(case, case.outcome or "skip")
            pace.add(case)
    return [
        Point(
            suite=suite,
            model=model,
            prompt=prompt,
            cases=totals.cases,
            passed=totals.counts["pass"],
            trials=totals.trials,
            interval=totals.interval,
            seconds=pace.seconds,
        )
        for (suite, model, prompt), (totals, pace) in groups.items()
    ]
