"""The trace of a run: its calls, verdicts and tool uses, each stored as it happens."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from assay.ledger.database import Ledger
from assay.ledger.records import Event
from assay.ledger.tables import EVENTS


@dataclass(frozen=True, slots=True)
class Journal:
    """Writes to a run, or to one sample of it."""

    ledger: Ledger
    run: int
    position: int | None = None
    repeat: int | None = None

    def note(self, kind: str, /, **data: object) -> None:
        """`data` is anything that encodes as JSON. A trace shows its `summary`, if it has one."""
        event = Event(None, self.run, self.position, self.repeat, time.time(), kind, data)
        self.ledger.save(EVENTS, event)

    def events(self) -> Iterator[Event]:
        clause = "WHERE run = ? AND position IS ? AND repeat IS ? ORDER BY number"
        return self.ledger.select(EVENTS, clause, self.run, self.position, self.repeat)
