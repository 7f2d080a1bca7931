"""What watching remembers in the ledger, so that a restart keeps it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from assay.core.errors import InputError
from assay.ledger.database import Ledger
from assay.ledger.facts import Facts
from assay.ledger.locks import is_held
from assay.ledger.queries import CaseKey
from assay.ledger.records import CaseContent
from assay.watch.basis import Basis
from assay.watch.cycle_files import CycleFiles
from assay.watch.decision import BaselineState

LOCK_NAME = "daemon.lock"

ModelSource = Literal["suite", "flag"]


class LastPass(Struct):
    """The last cycle in which a case passed."""

    stamp: str
    answer: str
    basis: Basis


class Watched(Struct, kw_only=True):
    suite: str
    id: str
    model: str | None
    prompt: str | None
    content: CaseContent | None = None
    chosen_by: set[ModelSource] = field(default_factory=lambda: {"suite"})
    standing: BaselineState = field(default_factory=BaselineState)
    basis: Basis | None = None  # That of the baseline.
    last_green: LastPass | None = None
    regressed_since: str | None = None
    regressed_run: int | None = None
    told: set[str] = field(default_factory=set)  # Who knows the regression as open.

    @property
    def key(self) -> CaseKey:
        return self.suite, self.id, self.model, self.prompt


class Notice(Struct):
    """Something for the operator, with the channels that it has not reached yet."""

    kind: str  # regression, recovery, outage or outage over
    stamp: str
    text: str
    file: str
    owed_to: list[str] = []


class Daemon(Struct, kw_only=True):
    out: str
    pid: int = 0
    paths: list[str] = []
    every: float = 0
    last_cycle: str | None = None
    outages: dict[str, int] = {}  # What is out, and for how many cycles in a row.
    unwritten: CycleFiles | None = None
    undelivered: list[Notice] = []

    @property
    def is_running(self) -> bool:
        return is_held(Path(self.out, LOCK_NAME))


WATCHED = Facts("watched case", Watched)
DAEMONS = Facts("daemon", Daemon)
DRAWS = Facts("draw counter", int)


def open_regressions(ledger: Ledger) -> list[Watched]:
    return [watched for watched in WATCHED.all(ledger) if watched.standing.regressed]


def accept_levels(ledger: Ledger, names: list[str], model: str | None) -> list[Watched]:
    """Drop the named baselines, by default those that are regressed. The next cycle measures anew.

    The samples that confirmed a regression were picked for being bad, so they are no baseline.
    """
    chosen = [w for w in WATCHED.all(ledger) if model in (None, w.model)]
    for name in names:
        if not any(_is_called(watched, name) for watched in chosen):
            raise InputError(f"No watched case is called {name!r}. `assay baseline list` has them.")
    if names:
        chosen = [watched for watched in chosen if any(_is_called(watched, n) for n in names)]
    else:
        chosen = [watched for watched in chosen if watched.standing.regressed]
    for watched in chosen:
        WATCHED.forget(ledger, watched.key)
    return chosen


def _is_called(watched: Watched, name: str) -> bool:
    return name in (watched.id, watched.suite, f"{watched.suite}/{watched.id}")
