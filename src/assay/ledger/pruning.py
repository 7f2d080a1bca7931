"""Freeing the space of old answers. Their outcomes stay, so trends and baselines are whole."""

from msgspec import Struct

from assay.ledger.database import Ledger

# An unfinished run may yet be resumed, and a judge may be owed its answers.
_OLD = "run IN (SELECT number FROM runs WHERE finished < ?)"


class Pruned(Struct):
    samples: int
    events: int
    bytes_freed: int = 0


def prune(ledger: Ledger, before: float, *, dry_run: bool = False) -> Pruned:
    samples = f"{_OLD} AND NOT pruned"
    calls = f"{_OLD} AND kind = 'call' AND json_type(data, '$.output') NOT NULL"
    [(sample_count,)] = ledger.rows(f"SELECT count(*) FROM samples WHERE {samples}", (before,))
    [(call_count,)] = ledger.rows(f"SELECT count(*) FROM events WHERE {calls}", (before,))
    if dry_run or not sample_count + call_count:
        return Pruned(sample_count, call_count)
    size = ledger.size()
    with ledger.transaction() as db:
        db.execute(
            "UPDATE samples SET pruned = 1, output = '', reasoning = '', request = '', "
            f"tool_calls = '[]', earlier_turns = '[]', evidence = 'null' WHERE {samples}",
            (before,),
        )
        db.execute(
            "UPDATE events SET data = json_remove(data, '$.request', '$.output', '$.reasoning', "
            f"'$.tool_calls', '$.summary') WHERE {calls}",
            (before,),
        )
    ledger.compact()
    return Pruned(sample_count, call_count, max(0, size - ledger.size()))
