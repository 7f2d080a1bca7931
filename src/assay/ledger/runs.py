"""Starting, finding and claiming runs."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any

from assay.core.errors import ExitCode, InputError
from assay.core.version import VERSION
from assay.ledger.database import Ledger
from assay.ledger.locks import alone_at, is_held
from assay.ledger.records import RunRecord
from assay.ledger.tables import RUNS

STEPS_BACK = {"latest": 0, "previous": 1}
# A run that another began on the way. `latest` still means the one that the user asked for.
CALIBRATION = "calibration"
SERVE = "serve"  # Its calls are cases, and it may go on for months.


def new_run(command: str, **fields: Any) -> RunRecord:
    now = time.time()
    name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now))}-{os.urandom(3).hex()}"
    return RunRecord(name=name, command=command, started=now, assay_version=VERSION, **fields)


def recent_runs(ledger: Ledger, limit: int = -1) -> Iterator[RunRecord]:
    return ledger.select(RUNS, "ORDER BY number DESC LIMIT ?", limit)


def runs_of(ledger: Ledger, command: str, paths_json: str) -> Iterator[RunRecord]:
    clause = "WHERE command = ? AND paths = ? ORDER BY number DESC"
    return ledger.select(RUNS, clause, command, paths_json)


def namesake_in(run: RunRecord, name: str, path: str | Path) -> Path | None:
    """Another file that the run ran under this suite's name, as `suite.yaml` invites."""
    written = [suite.path for suite in run.suites if suite.name == name and suite.path]
    # A suite's path is as it was typed, in some folder. The run's are absolute and follow moves.
    for typed, given in product(written if path else (), map(Path, run.paths)):
        for folder in (given, *given.parents):
            if (ran := (folder / typed).resolve()).is_relative_to(given) and ran.is_file():
                return None if ran == Path(path).resolve() else ran
    return None


def run_by_number(ledger: Ledger, number: int) -> RunRecord:
    return next(iter(list(ledger.select(RUNS, "WHERE number = ?", number))))


def match_run(ledger: Ledger, wanted: str, *, of_suites: bool = False) -> RunRecord | None:
    """The run called `latest`, `previous`, by its name, or by the letters after its last dash.

    With `of_suites`, those two words pass over the runs of `doctor`, `ask` and the like.
    """
    if wanted in STEPS_BACK:
        meant = "command != ? AND (suites != '[]' OR NOT ?)"
        clause = f"WHERE {meant} ORDER BY number DESC LIMIT 1 OFFSET ?"
        found = list(ledger.select(RUNS, clause, CALIBRATION, of_suites, STEPS_BACK[wanted]))
        return found[0] if found else None
    clause = "WHERE name = ? OR substr(name, 17) = ? ORDER BY number DESC"
    return ledger.first(RUNS, clause, wanted, wanted)


def find_run(ledger: Ledger, wanted: str | None = None, *, of_suites: bool = False) -> RunRecord:
    """With `of_suites`, a run of no suite is found only where there is no other to mean."""
    name = wanted or "latest"
    if run := match_run(ledger, name, of_suites=of_suites) or match_run(ledger, name):
        return run
    if not match_run(ledger, "latest"):
        raise InputError(f"There are no runs in {ledger.folder} yet. Start with `assay run`.")
    raise InputError(f"There is no run {wanted!r}. `assay runs` lists them.")


def _lock_path(ledger: Ledger, run: RunRecord) -> Path:
    return ledger.folder / "running" / f"{run.name}.lock"


@contextmanager
def working_on(ledger: Ledger, run: RunRecord) -> Iterator[int]:
    """Be the only process that works on `run`, store it as unfinished, and yield its number."""
    lock = _lock_path(ledger, run)
    try:
        with alone_at(lock, if_taken=f"The run {run.name} is still going in another process."):
            run.finished = run.exit_code = None
            run.counts = {}
            run.number = ledger.save(RUNS, run)
            yield run.number
    finally:
        # This run's lock goes, and so do those that killed processes left.
        with suppress(OSError):
            for path in lock.parent.glob("*.lock"):
                is_held(path, else_remove=True)


def finish_run(ledger: Ledger, run: RunRecord, exit_code: ExitCode) -> None:
    run.finished = time.time()
    run.exit_code = int(exit_code)
    ledger.save(RUNS, run)


def is_running(ledger: Ledger, run: RunRecord) -> bool:
    return not run.finished and is_held(_lock_path(ledger, run))
