"""Results are stored as they finish. Those that finish together share one commit."""

import asyncio

from assay.core.errors import LedgerError
from assay.ledger.database import Ledger
from assay.ledger.records import CaseRecord, SampleRecord
from assay.ledger.tables import CASES, SAMPLES

_TURNS_FROM_SOCKET_TO_RESULT = 3  # Of the event loop.
_ENOUGH_ROWS = 256


class Writer:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._cases: dict[int, CaseRecord] = {}
        self._samples: list[SampleRecord] = []
        self._failure: LedgerError | None = None
        self._gathered: asyncio.Event | None = None

    def add(self, case: CaseRecord, sample: SampleRecord | None = None) -> None:
        """A case's counts and the sample that they include land together or not at all."""
        self._cases[case.position] = case
        if sample:
            self._samples.append(sample)

    async def commit(self) -> None:
        """Return once all that was added is stored."""
        if self._gathered:
            await self._gathered.wait()
        else:
            await self._gather()
        self.flush()

    async def _gather(self) -> None:
        """Let the other replies that have arrived join in. It never waits for one."""
        self._gathered = gathered = asyncio.Event()
        try:
            seen = 0
            while seen < (rows := len(self._cases) + len(self._samples)) < _ENOUGH_ROWS:
                seen = rows
                for _ in range(_TURNS_FROM_SOCKET_TO_RESULT):
                    await asyncio.sleep(0)
        finally:
            self._gathered = None
            gathered.set()

    def flush(self) -> None:
        if self._failure:
            raise self._failure
        if not self._cases:
            return
        try:
            with self._ledger.transaction() as db:
                db.executemany(CASES.upsert, map(CASES.to_row, self._cases.values()))
                db.executemany(SAMPLES.upsert, map(SAMPLES.to_row, self._samples))
        except LedgerError as error:
            self._failure = error
            raise
        self._cases.clear()
        self._samples.clear()
