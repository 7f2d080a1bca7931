"""`assay watch`: cycle after cycle, into one folder."""

import asyncio
import gc
import io
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from assay.core.config import CONFIG_NAME, load_config
from assay.core.encoding import count_of, digest
from assay.core.errors import InputError
from assay.core.files.formats.spreadsheets import write_csv
from assay.core.files.stamps import Stamp, stamp_of
from assay.core.files.writing import append_lines, refuse_overwrite
from assay.core.views.markdown import as_markdown
from assay.core.views.text import one_line
from assay.evals.formats.discovery import candidates, load_suites
from assay.evals.running.options import Selection
from assay.ledger.database import Ledger
from assay.ledger.locks import alone_at
from assay.models.profiles.loading import USER_FOLDER
from assay.reports.documents import timestamp
from assay.runtime.session import Setup
from assay.watch import cycle_report
from assay.watch.channels import Channels
from assay.watch.cycle import Cycle, Observation
from assay.watch.cycle_report import CycleResult
from assay.watch.schedule import Schedule
from assay.watch.state import DAEMONS, LOCK_NAME, CycleFiles, Daemon, Notice

OUTAGE_CYCLES = 3  # An outage is notified when it has lasted this many.
_POLL_SECONDS = 0.5
_UNDELIVERED_KEPT = 100
_OWN_CODE = Path(__file__).parent.parent
# How the files with fixed names begin.
_OWN_FILES = {"trend.csv": r"\ufeff?stamp,time,run,", "daemon.log": r"\d{4}-\d\d-\d\dT\S+ \d"}
_UNREADABLE = "the suites"

Stamps = dict[Path, Stamp]


class WatchLoop:
    def __init__(
        self,
        setup: Setup,
        paths: Sequence[Path],
        selection: Selection,
        out: Path,
        channels: Channels,
    ) -> None:
        self._setup = setup
        self._paths = paths
        self._selection = selection
        self._out, self._out_as_named = out.absolute(), out
        self._channels = channels
        folder = digest(str(self._out))[:8]
        self._listeners = (
            {"folder": folder}
            | {  # Digests, since an address can be a password.
                channel: folder + digest(address)[:8]
                for channel, address in channels.addresses.items()
            }
        )
        self._own_code = _stamps(_OWN_CODE.rglob("*.py"))
        self._named_files: set[Path] = set()

    async def watch(
        self, schedule: Schedule, report: Callable[[CycleResult], object]
    ) -> CycleResult:
        if schedule.at:
            schedule.next_time(time.time())  # Refuses a bad one before anything is written.
        for name, start in _OWN_FILES.items():
            refuse_overwrite(self._out / name, "Use another --out.", own=start)
        taken = f"Another `assay watch` is already writing to {self._out}."
        only_daemon = alone_at(self._out / LOCK_NAME, if_taken=taken)
        with Ledger(self._setup.config.state_dir) as ledger, only_daemon:
            daemon = DAEMONS.get(ledger, self._out) or Daemon(out=str(self._out))
            daemon.pid, daemon.every, daemon.at = os.getpid(), schedule.every, [*schedule.at]
            daemon.paths = [str(path) for path in self._paths]
            self._write_files(ledger, daemon)
            done = 0
            if schedule.at:
                self._read_suites()
                await self._wait_for_time(schedule, self._inputs() if schedule.on_change else None)
            while True:
                due = time.monotonic() + schedule.every
                before = self._inputs() if schedule.on_change else None
                cycle = await self._cycle(ledger, daemon, is_first=not (done or schedule.at))
                report(result := cycle_report.cycle_result(cycle, self._out_as_named))
                done += 1
                if done == schedule.cycles:
                    return result
                del cycle
                gc.collect()  # What a cycle leaves is old by its end, and seldom collected.
                if schedule.at:
                    await self._wait_for_time(schedule, before)
                else:
                    await self._wait(due, time.monotonic, before)

    def _read_suites(self) -> None:
        """So that a mistake in them is told now, and not at night."""
        for suite in load_suites(self._paths, self._setup.config.root):
            deque(suite.cases, maxlen=0)
            self._named_files |= suite.files

    async def _wait_for_time(self, schedule: Schedule, before: Stamps | None) -> None:
        due = schedule.next_time(time.time())
        when = time.strftime("%a %d %b %H:%M", time.localtime(due))
        self._setup.observer.notice(f"The next cycle starts on {when}.")
        await self._wait(due, time.time, before)

    async def _cycle(self, ledger: Ledger, daemon: Daemon, *, is_first: bool) -> Cycle:
        cycle = Cycle(ledger)
        try:
            setup = replace(self._setup, config=load_config(self._setup.config.root))
            await cycle.run(setup, self._paths, self._selection)
            outages = _outages(cycle)
        except InputError as error:
            if is_first:
                raise
            # A half-saved edit must not end the night's watch.
            outages = {_UNREADABLE: f"The suites cannot be run: {error}"}
        self._named_files = cycle.files or self._named_files
        warnings = list(cycle.result.record.warnings if cycle.result else [])
        if _stamps(self._own_code) != self._own_code:
            warnings.append("The Assay that is running is older than the code on disk. Restart it.")
        with ledger.transaction():
            unaware: set[str] = set()
            cycle.remember(lambda seen: unaware.update(self._note_news(seen)))
            notices = list(self._notices(cycle, daemon, outages, unaware))
            daemon.unwritten = self._files(cycle, warnings, list(outages.values()), notices)
            daemon.undelivered += notices
            daemon.last_cycle = cycle.stamp
            DAEMONS.put(ledger, self._out, daemon)
        self._write_files(ledger, daemon)
        for notice in notices:
            for line in notice.text.splitlines():
                self._setup.observer.notice(line)
        warnings += await self._deliver(ledger, daemon)
        for warning in warnings:
            self._setup.observer.notice(f"Warning: {warning}")
        line = "; ".join([cycle_report.headline(cycle), *outages.values(), *warnings])
        append_lines(
            self._out / "daemon.log", f"{timestamp(time.time())} {cycle.stamp} {one_line(line)}\n"
        )
        return cycle

    def _files(
        self, cycle: Cycle, warnings: list[str], outages: list[str], notices: list[Notice]
    ) -> CycleFiles:
        report = as_markdown(cycle_report.cycle_view(cycle, warnings, outages))
        files = {f"report-{cycle.stamp}.md": report}
        files |= {Path(n.file).name: n.text for n in notices if n.kind == "regression"}
        header, rows = _csv([cycle_report.TREND_COLUMNS]), _csv(cycle_report.trend_rows(cycle))
        return CycleFiles.for_folder(self._out, files, header, rows)

    def _write_files(self, ledger: Ledger, daemon: Daemon) -> None:
        if daemon.unwritten:
            daemon.unwritten.write(self._out)
            daemon.unwritten = None
        DAEMONS.put(ledger, self._out, daemon)

    def _note_news(self, seen: Observation) -> list[str]:
        """Baselines are shared, but each watcher tells its own channels, once.

        Returns those that have not heard of the case's open regression.
        """
        watched, listeners = seen.watched, self._listeners
        mine = {listener for listener in watched.told if listener.startswith(listeners["folder"])}
        if not watched.standing.regressed:
            if mine or seen.finding == "recovered":
                seen.news, watched.told = "recovery", watched.told - mine
            return []
        if not seen.level.trials:
            return []
        # Before the ledger's format 3, only this file showed who had been told.
        was_told = not mine and self._regressions_file(watched.regressed_since).exists()
        unaware = [name for name in listeners if not was_told and listeners[name] not in mine]
        watched.told = watched.told | set(listeners.values())
        if unaware:
            seen.news = seen.finding = "regression"
        return unaware

    def _regressions_file(self, stamp: str | None) -> Path:
        return self._out / f"regressions-{stamp}.txt"

    def _notices(
        self, cycle: Cycle, daemon: Daemon, outages: dict[str, str], unaware: set[str]
    ) -> Iterator[Notice]:
        # Suites that cannot be read say nothing of whether a server is back.
        unknown = daemon.outages if _UNREADABLE in outages else {}
        over = [
            n
            for n, cycles in daemon.outages.items()
            if cycles >= OUTAGE_CYCLES and n not in outages | unknown
        ]
        daemon.outages = unknown | {name: daemon.outages.get(name, 0) + 1 for name in outages}
        lasting = [outages[name] for name in outages if daemon.outages[name] == OUTAGE_CYCLES]
        seen = cycle.observations
        regressed = [s for s in seen if s.news == "regression"]
        texts = {
            "regression": [cycle_report.regressions_text(regressed)] if regressed else [],
            "recovery": [cycle_report.recovery_text(s) for s in seen if s.news == "recovery"],
            "outage": [
                one_line(f"Outage, for {OUTAGE_CYCLES} cycles now. {text}") for text in lasting
            ],
            "outage over": [one_line(f"The outage of {name} is over.") for name in over],
        }
        for kind, paragraphs in texts.items():
            if not paragraphs:
                continue
            text, path = "\n\n".join(paragraphs) + "\n", self._out / f"report-{cycle.stamp}.md"
            owed = self._channels.owed(kind)
            if kind == "regression":
                path = self._regressions_file(cycle.stamp)
                owed = [channel for channel in owed if channel in unaware]
            yield Notice(kind, cycle.stamp, text, str(path), owed)

    async def _deliver(self, ledger: Ledger, daemon: Daemon) -> list[str]:
        problems: list[str] = []
        for notice in list(daemon.undelivered):
            problems += await self._channels.deliver(notice)
            daemon.undelivered = [n for n in daemon.undelivered if n.owed_to][-_UNDELIVERED_KEPT:]
            DAEMONS.put(ledger, self._out, daemon)
        return list(dict.fromkeys(problems))

    def _inputs(self) -> Stamps:
        root = self._setup.config.root
        files = {*self._named_files, root / CONFIG_NAME}
        for path in (*self._paths, root / USER_FOLDER):
            with suppress(OSError):
                files.update(candidates(path) if path.is_dir() else [path])
        return _stamps(file for file in files if not self._is_own_output(file))

    def _is_own_output(self, file: Path) -> bool:
        return file.name.startswith("report-") and file.absolute().parent == self._out

    async def _wait(self, due: float, clock: Callable[[], float], before: Stamps | None) -> None:
        """In short steps, since a machine that sleeps moves the time of day and no timer."""
        if before is not None:  # The cycle may have found more files, which is no change.
            before = _stamps(self._named_files) | before
        while (left := due - clock()) > 0:
            await asyncio.sleep(min(left, _POLL_SECONDS))
            if before is not None and self._inputs() != before:
                await asyncio.sleep(_POLL_SECONDS)  # Let an editor finish saving.
                return
        await asyncio.sleep(0)  # With no time to wait, a signal must still be heard.


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    write_csv(text, rows)
    return text.getvalue()


def _stamps(files: Iterable[Path]) -> Stamps:
    return {file: stamp for file in files if (stamp := stamp_of(file))}


def _outages(cycle: Cycle) -> dict[str, str]:
    """A line for each model or target whose cases the surroundings kept from being tested."""
    hit: dict[str, list[str]] = {}
    for seen in cycle.observations:
        if seen.finding == "outage" and seen.sample.cause:
            reason = f"{seen.sample.cause}: {seen.sample.detail}"
            hit.setdefault(seen.case.model or seen.case.suite, []).append(reason)
    return {
        name: f"{name} left {count_of(len(reasons), 'case')} untested. {reasons[0]}"
        for name, reasons in hit.items()
    }
