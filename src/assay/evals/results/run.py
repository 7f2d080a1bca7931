"""A run as the ledger has it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from assay.core.config import load_config
from assay.core.errors import ExitCode, InputError, likely_meant
from assay.evals.results.comparison import GATES, Gate
from assay.evals.results.metrics import METRICS, Metric
from assay.evals.results.summary import Summary
from assay.ledger import queries
from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.records import CaseRecord, Event, RunRecord, SampleRecord
from assay.ledger.runs import find_run, match_run


class StoredRun:
    """Holds no cases itself: they are read from the ledger as they are wanted."""

    def __init__(self, state_dir: Path, record: RunRecord) -> None:
        self.state_dir = state_dir
        self.record = record

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def number(self) -> int:
        return self.record.number or 0

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.record.suites, self.cases())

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
            yield from queries.cases_of(ledger, self.number)

    def samples(self, case_id: str | None = None) -> Iterator[tuple[CaseRecord, SampleRecord]]:
        with self.ledger() as ledger:
            for case in queries.cases_of(ledger, self.number, case_id):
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


def find_case(first: str | None, second: str | None) -> tuple[StoredRun, str | None]:
    """Read the arguments `[RUN] [CASE]`. A lone case is looked for in the latest run."""
    with Ledger(load_config().state_dir, create=False) as ledger:
        if second is None and first and not match_run(ledger, first):
            first, second = None, first
        result = StoredRun(ledger.folder, find_run(ledger, first, of_suites=second is not None))
        if second is not None and not list(queries.cases_of(ledger, result.number, second)):
            ids = (case.id for case in islice(queries.cases_of(ledger, result.number), 1000))
            raise InputError(
                f"The run {result.name} has no case {second!r}. {likely_meant(second, ids)}"
            )
    return result, second
