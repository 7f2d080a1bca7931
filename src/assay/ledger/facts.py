"""Typed values that outlast a run, by key."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from assay.core.encoding import to_json_text
from assay.ledger.database import Ledger

T = TypeVar("T")


@dataclass(frozen=True)
class Facts(Generic[T]):
    """One kind of fact. Declare it once, beside its record: `Facts("baseline", Baseline)`."""

    kind: str
    record: type[T]

    def get(self, ledger: Ledger, key: object) -> T | None:
        found = self._select(ledger, "AND key = ?", to_json_text(key))
        return found[0] if found else None

    def all(self, ledger: Ledger) -> Iterator[T]:
        return iter(self._select(ledger, "ORDER BY key"))

    def under(self, ledger: Ledger, first: object) -> list[T]:
        """Those whose key is a tuple that starts with `first`."""
        start = to_json_text([first])[:-1]
        return self._select(ledger, "AND key > ? AND key < ?", f"{start},", f"{start}-")

    def _select(self, ledger: Ledger, clause: str, *parameters: object) -> list[T]:
        def decode(row: tuple[str]) -> T:
            return msgspec.json.decode(row[0], type=self.record)

        query = f"SELECT value FROM facts WHERE kind = ? {clause}"
        return list(ledger.decoded(decode, query, (self.kind, *parameters)))

    def put(self, ledger: Ledger, key: object, value: T) -> None:
        row = (self.kind, to_json_text(key), time.time(), to_json_text(value))
        with ledger.transaction() as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", row)

    def forget_before(self, ledger: Ledger, moment: float) -> None:
        with ledger.transaction() as db:
            db.execute("DELETE FROM facts WHERE kind = ? AND at < ?", (self.kind, moment))

    def forget(self, ledger: Ledger, key: object) -> None:
        with ledger.transaction() as db:
            db.execute(
                "DELETE FROM facts WHERE kind = ? AND key = ?", (self.kind, to_json_text(key))
            )
