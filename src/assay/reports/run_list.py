"""The list of runs."""

from datetime import datetime
from typing import Any

from assay.core.encoding import shorten
from assay.core.errors import ExitCode
from assay.core.views.blocks import Table, badge
from assay.core.views.text import count_or_blank
from assay.ledger.database import Ledger
from assay.ledger.queries import outcome_counts
from assay.ledger.records import OUTCOMES, RunRecord
from assay.ledger.runs import is_running, recent_runs
from assay.reports.documents import timestamp
from assay.reports.wording import VERDICTS

_COLOUR_OF = {label.lower(): outcome for outcome, label in VERDICTS.values()}


def run_rows(ledger: Ledger, limit: int) -> list[dict[str, Any]]:
    return [_row(ledger, run) for run in recent_runs(ledger, limit)]


def _row(ledger: Ledger, run: RunRecord) -> dict[str, Any]:
    counts = run.counts or outcome_counts(ledger, run.number or 0)
    code = ExitCode.INTERRUPTED if run.exit_code is None else ExitCode(run.exit_code)
    return {
        "run": run.name,
        "command": run.command,
        "started": timestamp(run.started),
        "status": "running" if is_running(ledger, run) else VERDICTS[code][1].lower(),
        "exit_code": run.exit_code,
        "suites": [suite.name for suite in run.suites],
        "models": list(run.models),
        "counts": {outcome: counts.get(outcome, 0) for outcome in OUTCOMES},
    }


def run_table(rows: list[dict[str, Any]]) -> Table:
    cells = [
        [
            row["run"],
            datetime.fromisoformat(row["started"]).astimezone().strftime("%Y-%m-%d %H:%M"),
            row["command"],
            badge(_COLOUR_OF.get(row["status"]), row["status"]),
            *map(count_or_blank, row["counts"].values()),
            *(shorten(", ".join(row[key]), 50) for key in ("suites", "models")),
        ]
        for row in rows
    ]
    header = ("run", "started", "command", "status", *OUTCOMES, "suites", "models")
    return Table(header, cells, "There are no runs yet. Start with `assay init`, then `assay run`.")
