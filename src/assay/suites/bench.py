"""What checks and targets can use while a run lasts."""

import os
from typing import TYPE_CHECKING

from assay.ledger.database import Ledger
from assay.models.pool import ModelPool
from assay.suites.workers import Workers

if TYPE_CHECKING:
    from assay.models.http import Connection
    from assay.models.pacing import Pacer


class Bench:
    def __init__(self, models: ModelPool, ledger: Ledger, concurrency: int | None) -> None:
        self.models = models
        self.ledger = ledger
        self.concurrency = concurrency
        self.check_workers = Workers(min(4, os.cpu_count() or 1))
        self.target_workers = Workers(concurrency or 1)
        self.services: dict[str, tuple[Connection, Pacer]] = {}  # By origin.
        self.reached: set[str] = set()

    async def close(self) -> None:
        await self.check_workers.close()
        await self.target_workers.close()
        for connection, _ in self.services.values():
            await connection.close()
