"""Freeing the space of old answers. Their outcomes stay, so trends and baselines are whole."""

from msgspec import Struct

from assay.core.encoding import to_json_text
from assay.ledger.database import Ledger
from assay.ledger.records import RunRecord
from assay.ledger.runs import is_running, recent_runs

_OLD = "run IN (SELECT value FROM json_each(?))"


class Pruned(Struct):
    samples: int
    events: int
    bytes_freed: int = 0


def _is_over(ledger: Ledger, run: RunRecord) -> bool:
    """An unfinished run of suites may yet be resumed, and a judge may be owed its answers."""
    can_resume = bool(run.plan) and run.command != "watch"
    return bool(run.finished) or not (can_resume or is_running(ledger, run))


def prune(ledger: Ledger, before: float, *, dry_run: bool = False) -> Pruned:
    early = [run for run in recent_runs(ledger) if (run.finished or run.started) < before]
    old = to_json_text([run.number for run in early if _is_over(ledger, run)])
    samples = f"{_OLD} AND NOT pruned"
    calls = f"{_OLD} AND kind = 'call' AND json_type(data, '$.output') NOT NULL"
    [(sample_count,)] = ledger.rows(f"SELECT count(*) FROM samples WHERE {samples}", (old,))
    [(call_count,)] = ledger.rows(f"SELECT count(*) FROM events WHERE {calls}", (old,))
    if dry_run or not sample_count + call_count:
        return Pruned(sample_count, call_count)
    size = ledger.size()
    with ledger.transaction() as db:
        db.execute(
            "UPDATE samples SET pruned = 1, output = '', reasoning = '', request = '', "
            f"tool_calls = '[]', earlier_turns = '[]', evidence = 'null' WHERE {samples}",
            (old,),
        )
        db.execute(
            "UPDATE events SET data = json_remove(data, '$.request', '$.output', '$.reasoning', "
            f"'$.tool_calls', '$.summary') WHERE {calls}",
            (old,),
        )
    ledger.compact()
    return Pruned(sample_count, call_count, max(0, size - ledger.size()))
