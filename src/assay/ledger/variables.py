"""Each case's variables. They have a table of their own, so that reading cases stays quick."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from assay.ledger.database import Ledger


def store_variables(ledger: Ledger, run: int, rows: Iterable[tuple[int, str]]) -> None:
    """`rows` hold a case's position and its variables as JSON."""
    with ledger.transaction() as db:
        db.executemany(f"INSERT OR REPLACE INTO variables VALUES ({run:d}, ?, ?)", rows)


def variables_at(ledger: Ledger, run: int, position: int) -> dict[str, Any]:
    query = "SELECT data FROM variables WHERE run = ? AND position = ?"
    found = list(ledger.decoded(_decode, query, (run, position)))
    return found[0] if found else {}


def variables_of(ledger: Ledger, run: int) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each case's position and variables."""
    query = (
        "SELECT coalesce(data, '{}'), position FROM cases LEFT JOIN variables "
        "USING (run, position) WHERE run = ? ORDER BY position"
    )
    return ledger.decoded(lambda row: (row[1], _decode(row)), query, (run,))


def variable_names(ledger: Ledger, run: int) -> Iterator[str]:
    """In the order in which they first appear."""
    query = (
        "SELECT key FROM variables, json_each(data) WHERE run = ? "
        "GROUP BY key ORDER BY min(position * 4294967296 + json_each.id)"
    )
    return (name for (name,) in ledger.rows(query, (run,)))


def _decode(row: tuple[str]) -> dict[str, Any]:
    return msgspec.json.decode(row[0], type=dict[str, Any])
