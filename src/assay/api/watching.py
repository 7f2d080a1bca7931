"""Watching suites over time: cycles, baselines and trends."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Unpack

from assay.api.arguments import Count, Duration, PathLike, Texts, public, seconds, several
from assay.api.suites import SelectionFlags, read_flags
from assay.core.config import load_config
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.ledger.database import Ledger
from assay.watch.channels import Channels
from assay.watch.cycle_report import CycleResult
from assay.watch.daemon import WatchLoop
from assay.watch.schedule import Schedule
from assay.watch.state import WATCHED, Watched, accept_levels
from assay.watch.trend import Trend, chosen_trends


class WatchFlags(SelectionFlags, total=False):
    out: PathLike | None
    on_alert: str | None  # A shell command.
    webhook: str | None
    observer: Observer | None


@public
def watch_suites(
    *paths: PathLike,
    every: Duration | None = None,
    at: Texts = (),
    cycles: Count | None = None,
    on_change: bool = False,
    on_cycle: Callable[[CycleResult], object] = lambda cycle: None,
    **flags: Unpack[WatchFlags],
) -> CycleResult:
    """Run suites again and again, and alert when one has got worse. It returns the last cycle.

    Cycles start `every` 30 minutes, or else `at` times of day or by cron lines.
    """
    if every is not None and at:
        raise InputError("Give either an interval or times of day, not both.")
    if not paths:
        raise InputError("Name the suite files or folders to watch.")
    out, observer = flags.pop("out", None), flags.pop("observer", None)
    channels = Channels(flags.pop("on_alert", None), flags.pop("webhook", None))
    setup, selection, _ = read_flags(flags, observer)
    folder = Path(out) if out else setup.config.state_dir / "watch"
    watcher = WatchLoop(setup, [*map(Path, paths)], selection, folder, channels)
    schedule = Schedule(
        every=seconds("30m" if every is None else every),
        at=(*several(at),),
        cycles=cycles,
        on_change=on_change,
    )
    return block_on(watcher.watch(schedule, on_cycle))


def watch_cycle(*paths: PathLike, **flags: Unpack[WatchFlags]) -> CycleResult:
    """One cycle, for a scheduler of your own. Baselines and alerts carry over to the next."""
    return watch_suites(*paths, cycles=1, **flags)


@public
def trend(suite: PathLike | None = None, *, model: str | None = None) -> list[Trend]:
    """Which cases are stable, flaky or broken. `suite` is a name, a file or a folder."""
    with _ledger() as ledger:
        return list(chosen_trends(ledger, None if suite is None else os.fspath(suite), model))


@public
def baselines() -> list[Watched]:
    """Each watched case, with the level that it is held to."""
    with _ledger() as ledger:
        return list(WATCHED.all(ledger))


@public
def accept_baselines(cases: Texts = (), *, model: str | None = None) -> list[Watched]:
    """Have the next cycle measure these cases anew: by default, all that have regressed."""
    with _ledger() as ledger:
        return accept_levels(ledger, [*several(cases)], model)


def _ledger() -> Ledger:
    return Ledger(load_config().state_dir, create=False)
