"""A run as the ledger has it."""

import copy
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import structs

from assay.core.config import load_config
from assay.core.errors import ExitCode, InputError
from assay.evals.results.comparison import GATES, Gate
from assay.evals.results.decision import Decision, decision_of, find_contests
from assay.evals.results.metrics import METRICS, Metric
from assay.evals.results.repeats import read_pass_at_k
from assay.evals.results.retrieval import Retrieval, read_retrieval
from assay.evals.results.slices import By, positions_by_value, variables_in
from assay.evals.results.speed import (
    FOOTPRINTS,
    Speed,
    SuiteColumn,
    TimeCounts,
    read_timings,
    speed_of,
)
from assay.evals.results.summary import Column, Summary
from assay.evals.statistics.repeats import PassAtK
from assay.ledger import queries
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.records import CaseRecord, Event, RunRecord, SampleRecord
from assay.ledger.runs import find_run
from assay.ledger.variables import variables_of
from assay.models.serving import Footprint


class StoredRun:
    """Holds no cases itself: they are read from the ledger as they are wanted."""

    def __init__(self, state_dir: Path, record: RunRecord) -> None:
        self.state_dir = state_dir
        self.record = record
        # For each variable that it is sliced by, and each value: this run, with those cases alone.
        self.slices: dict[str, dict[str | None, Self]] = {}
        self.positions: queries.Positions = None  # Of a slice's cases.
        self._among_slices = 1

    def by(self, variables: By | None) -> Self:
        """This run, with `slices` for one variable or several. Every view of it shows them."""
        sliced = copy.copy(self)
        sliced.slices = {name: self._slices_by(name) for name in variables_in(variables)}
        return sliced

    def _slices_by(self, variable: str) -> dict[str | None, Self]:
        with self.ledger() as ledger:
            rows = variables_of(ledger, self.number)
            if self.positions is not None:
                own = set(self.positions)
                rows = (row for row in rows if row[0] in own)
            found = positions_by_value(variable, rows)
        parts = {value: type(self)(self.state_dir, self.record) for value in found}
        for value, part in parts.items():
            part.positions, part._among_slices = found[value], len(found) * self._among_slices
        return parts

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def number(self) -> int:
        return self.record.number or 0

    @property
    def is_slice(self) -> bool:
        return self.positions is not None

    @cached_property
    def summary(self) -> Summary:
        suites = self.record.suites
        if self.is_slice:  # The cases of other slices are not missing from it.
            suites = [structs.replace(suite, planned=0) for suite in suites]
        return Summary(suites, self.cases())

    @cached_property
    def decisions(self) -> list[Decision]:
        """One for each set of models and prompts that were given the same cases."""
        summary = self.summary
        if all(len(suite.columns) < 2 for suite in summary.suites.values()):
            return []
        rounds = max(suite.race_rounds for suite in self.record.suites)
        contests = find_contests(
            self.cases(),
            stopped_early=bool(summary.totals.stopped_early),
            has_gaps=bool(rounds) or not self.record.finished,
        )
        looks = max(1, rounds) * self._among_slices
        return [decision_of(contest, summary, self.speed, looks) for contest in contests]

    def speed(self, suites: Iterable[str], column: Column) -> Speed:
        """Of a model and a prompt, over these suites."""
        keys = [(suite, *column) for suite in suites]
        parts = [self._timings[key] for key in keys if key in self._timings]
        return speed_of(parts, self.footprints.get(column[0]) or Footprint())

    @cached_property
    def _timings(self) -> dict[SuiteColumn, TimeCounts]:
        with self.ledger() as ledger:
            return read_timings(ledger, self.record, self.positions)

    @cached_property
    def footprints(self) -> dict[str | None, Footprint | None]:
        with self.ledger() as ledger:
            return {m: FOOTPRINTS.get(ledger, (self.name, m)) for m in self.record.models}

    @cached_property
    def pass_at_k(self) -> dict[SuiteColumn, PassAtK]:
        """For each suite, model and prompt whose cases all have repeats."""
        with self.ledger() as ledger:
            query = "SELECT 1 FROM cases WHERE run = ? AND repeats > 1 LIMIT 1"
            has_repeats = any(list(ledger.rows(query, (self.number,))))
            return read_pass_at_k(ledger, self.cases) if has_repeats else {}

    @cached_property
    def retrieval(self) -> dict[SuiteColumn, list[Retrieval]]:
        """Recall and rank, for each suite, model and prompt with a `retrieved` check."""
        with self.ledger() as ledger:
            return read_retrieval(ledger, self.number, self.positions)

    @cached_property
    def gate(self) -> Gate | None:
        """What `--baseline` found, if the run had one."""
        with self.ledger() as ledger:
            return GATES.get(ledger, self.name)

    @cached_property
    def metrics(self) -> list[Metric]:
        """What an evaluation measured. Other runs have none."""
        with self.ledger() as ledger:
            return METRICS.get(ledger, self.name) or []

    @property
    def counts(self) -> dict[str, int]:
        """Cases by outcome: pass, fail, error and skip."""
        return {str(outcome): count for outcome, count in self.summary.totals.counts.items()}

    @property
    def exit_code(self) -> ExitCode:
        code = self.record.exit_code
        return ExitCode.INTERRUPTED if code is None else ExitCode(code)

    @property
    def passed(self) -> bool:
        return self.exit_code is ExitCode.PASSED

    def ledger(self) -> Ledger:
        return Ledger(self.state_dir, create=False)

    def cases(self) -> Iterator[CaseRecord]:
        with self.ledger() as ledger:
            yield from queries.cases_of(ledger, self.number, positions=self.positions)

    def samples(self, case_id: str | None = None) -> Iterator[tuple[CaseRecord, SampleRecord]]:
        with self.ledger() as ledger:
            for case in queries.cases_of(ledger, self.number, case_id, self.positions):
                for sample in queries.samples_of(ledger, case):
                    yield case, sample

    def events(self, sample: SampleRecord | None = None) -> Iterator[Event]:
        """The trace of one sample, or else of the run itself."""
        within = (sample.run, sample.position, sample.repeat) if sample else (self.number,)
        with self.ledger() as ledger:
            yield from Journal(ledger, *within).events()

    def __repr__(self) -> str:
        return f"<RunResult {self.name} {self.counts}>"


def load_run(name: str | None = None, *, of_suites: bool = False) -> StoredRun:
    """A stored run, by default the latest."""
    with Ledger(load_config().state_dir, create=False) as ledger:
        return StoredRun(ledger.folder, find_run(ledger, name, of_suites=of_suites))


def load_suite_run(name: str | None = None) -> StoredRun:
    """A stored run of suites, by default the latest. `ask` and the like leave runs of no suite."""
    if not (result := load_run(name, of_suites=True)).record.suites:
        name = result.name
        raise InputError(f"The run {name} holds no cases. `assay show {name}` shows it.")
    return result
