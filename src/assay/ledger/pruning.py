"""Dropping the text of old runs. Their outcomes stay, so trends and baselines are whole."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import structs

from assay.core.encoding import to_json_text
from assay.ledger.database import Ledger
from assay.ledger.records import CheckResult, RunRecord
from assay.ledger.runs import SERVE, is_running, recent_runs
from assay.ledger.tables import CASES, RUNS

_OF_RUNS = "run IN (SELECT value FROM json_each(?1))"
_OLD = f"{_OF_RUNS} AND (at < ?2 OR run NOT IN (SELECT number FROM runs WHERE command = '{SERVE}'))"
# What is kept of an event is listed, so that a new kind of event is pruned without a word here.
_NAMES = {
    *("purpose", "model", "identity", "fingerprint", "source", "cause", "usage"),
    *("tool", "status", "step", "phase", "recipe", "outcome"),
}


def runs_to_prune(ledger: Ledger, before: float) -> Iterator[tuple[RunRecord, bool]]:
    """Each run from before that time, and whether it is needed yet.

    `--resume` could finish the latest run of some suites, and a judge may be owed its answers.
    """
    later = set()
    for run in list(recent_runs(ledger)):
        work = to_json_text((run.command, run.paths, run.options))
        if run.command == SERVE and run.started < before:  # Each of its calls has its own age.
            yield run, False
        elif (run.finished or run.started) < before:
            is_open = (run.is_resumable and work not in later) or is_running(ledger, run)
            yield run, is_open and not run.finished
        later.add(work)


def drop_text(
    ledger: Ledger, runs: list[RunRecord], before: float, *, dry_run: bool
) -> tuple[int, int]:
    """How many samples and events lose text. The file holds it until it is compacted."""
    old = (to_json_text([run.number for run in runs]), before)
    # An earlier Assay left the details and reasons of the samples that it pruned.
    samples = f"{_OLD} AND (NOT pruned OR detail != '' OR checks != bare_checks(checks))"
    events = f"{_OLD} AND data != bare_event(data)"
    ledger.define(bare_checks=_bare_checks, bare_event=_bare_event)
    [(sample_count,)] = ledger.rows(f"SELECT count(*) FROM samples WHERE {samples}", old)
    [(event_count,)] = ledger.rows(f"SELECT count(*) FROM events WHERE {events}", old)
    has_variables = any(ledger.rows(f"SELECT 1 FROM variables WHERE {_OF_RUNS} LIMIT 1", old[:1]))
    if not dry_run and (sample_count + event_count or has_variables):
        with ledger.transaction() as db:
            db.execute(
                "UPDATE samples SET pruned = 1, output = '', reasoning = '', request = '', "
                "tool_calls = '[]', earlier_turns = '[]', evidence = 'null', detail = '', "
                f"transcript = '[]', checks = bare_checks(checks) WHERE {samples}",
                old,
            )
            db.execute(f"UPDATE events SET data = bare_event(data) WHERE {events}", old)
            db.execute(f"DELETE FROM variables WHERE {_OF_RUNS}", old[:1])
            for run in runs:
                _number_labels(ledger, run)
                db.executemany(
                    "UPDATE cases SET tags = '[]' WHERE run = ? AND suite = ?",
                    [(run.number, suite.name) for suite in run.suites if suite.fills_tags],
                )
    return sample_count, event_count


def _number_labels(ledger: Ledger, run: RunRecord) -> None:
    """The names of a suite's labels go, and its scores stay."""
    for suite in (suite for suite in run.suites if suite.labels):
        names: dict[str | None, str] = {
            label: f"label {number}" for number, label in enumerate(suite.labels, 1)
        }
        for case in list(
            ledger.select(CASES, "WHERE run = ? AND suite = ?", run.number, suite.name)
        ):
            if own := case.predictions:
                own.truth, own.nearest = names[own.truth], names.get(own.nearest)
                own.answers = tuple((names.get(label), sure) for label, sure in own.answers)
                ledger.save(CASES, case)
        suite.labels = tuple(names.values())
        ledger.save(RUNS, run)


def _bare_checks(stored: str) -> str:
    """A reason quotes the answer, and what was expected quotes the case."""
    results = msgspec.json.decode(stored, type=list[CheckResult])
    return to_json_text(
        [
            structs.replace(r, expected=f"to pass its {r.check} check", reason="", label=None)
            for r in results
        ]
    )


def _bare_event(stored: str) -> str:
    data = msgspec.json.decode(stored, type=dict[str, Any])
    return to_json_text({k: v for k, v in data.items() if k in _NAMES or isinstance(v, int)})
