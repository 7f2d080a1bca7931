"""What watching keeps in the ledger, so that a restart loses nothing, and pruning it."""

import os
import re
import time
from pathlib import Path
from typing import Literal, Self

from msgspec import Struct, field

from assay.core.errors import InputError
from assay.core.files.writing import append_lines, replacing
from assay.ledger.database import Ledger
from assay.ledger.facts import Facts
from assay.ledger.locks import is_held
from assay.ledger.queries import CaseKey
from assay.ledger.records import CaseContent
from assay.watch.basis import Basis
from assay.watch.decision import BaselineState

_TREND = "trend.csv"

LOCK_NAME = "daemon.lock"
ModelSource = Literal["suite", "flag"]
DRAWS = Facts("draw counter", int)
_CYCLE_FILE = re.compile(r"(?:report|regressions)-(\d{8}-\d{6}-\d+)\.(?:md|txt)")


class CycleFiles(Struct):
    """They go into the ledger with a cycle's findings, and from there into the folder.

    So a kill or a full disk neither swallows an alert nor makes the next cycle raise it again.
    """

    files: dict[str, str]
    trend_rows: str
    trend_size: int  # Before these rows.

    @classmethod
    def for_folder(cls, out: Path, files: dict[str, str], header: str, rows: str) -> Self:
        size = _size_of(out / _TREND)
        return cls(files, rows if size else header + rows, size)

    def write(self, out: Path) -> None:
        """It can be done again, from wherever it was stopped."""
        for name, text in self.files.items():
            with replacing(out / name) as file:
                file.write(text)
        trend = out / _TREND
        if _size_of(trend) > self.trend_size:
            with trend.open("rb") as stored:
                stored.seek(self.trend_size)
                is_own = self.trend_rows.encode().startswith(stored.read())
            if is_own:
                os.truncate(trend, self.trend_size)
        append_lines(trend, self.trend_rows)


def _size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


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
    at: list[str] = []
    last_cycle: str | None = None
    outages: dict[str, int] = {}  # What is out, and for how many cycles in a row.
    unwritten: CycleFiles | None = None
    undelivered: list[Notice] = []

    @property
    def is_running(self) -> bool:
        return is_held(Path(self.out, LOCK_NAME))


WATCHED = Facts("watched case", Watched)
DAEMONS = Facts("daemon", Daemon)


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


def _is_before(stamp: str, moment: float) -> bool:
    return stamp[:15] <= time.strftime("%Y%m%d-%H%M%S", time.gmtime(max(0, moment)))


def cycle_files_before(out: Path, before: float) -> list[Path]:
    named = ((path, _CYCLE_FILE.fullmatch(path.name)) for path in out.glob("re*"))
    return [path for path, name in named if name and _is_before(name[1], before)]


def drop_quoted_answers(ledger: Ledger, before: float) -> None:
    for watched in WATCHED.all(ledger):
        if (green := watched.last_green) and green.answer and _is_before(green.stamp, before):
            green.answer = ""
            WATCHED.put(ledger, watched.key, watched)
    for daemon in DAEMONS.all(ledger):
        old = [notice for notice in daemon.undelivered if _is_before(notice.stamp, before)]
        for notice in old:  # It is still owed, so the lines that name its cases stay.
            notice.text = re.sub(r"(?m)^  .*\n", "", notice.text)
        if daemon.unwritten and _is_before(daemon.last_cycle or "", before):
            daemon.unwritten.files = {}
        if old or daemon.unwritten:
            DAEMONS.put(ledger, daemon.out, daemon)
