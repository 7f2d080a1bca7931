"""The old answers that watching has quoted, in its state and its files."""

import re
import time
from pathlib import Path

from assay.ledger.database import Ledger
from assay.watch.state import DAEMONS, WATCHED

_CYCLE_FILE = re.compile(r"(?:report|regressions)-(\d{8}-\d{6}-\d+)\.(?:md|txt)")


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
