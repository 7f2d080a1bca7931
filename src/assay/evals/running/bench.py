"""What checks and targets can use while a run lasts."""

import os
from typing import TYPE_CHECKING, Any

from assay.ledger.database import Ledger
from assay.ledger.journal import Journal
from assay.ledger.records import SampleRecord
from assay.models.pool import ModelPool
from assay.models.tapes.files import Label
from assay.runtime.workers.pool import Workers

if TYPE_CHECKING:
    from assay.evals.running.jobs import Job
    from assay.models.backends.http import Connection
    from assay.models.pacing import Pacer
    from assay.models.tapes.recording import Deck
    from assay.runtime.session import Session

_SHORTEST_KEY = 12  # Shorter ones are placeholders, and often common words.


class Bench:
    def __init__(self, models: ModelPool, ledger: Ledger, concurrency: int | None) -> None:
        self.models = models
        self.ledger = ledger
        self.concurrency = concurrency
        self.check_workers = Workers(min(4, os.cpu_count() or 1))
        self.target_workers = Workers(concurrency or 1)
        self.services: dict[str, tuple[Connection, Pacer]] = {}  # By origin.
        self.reached: set[str] = set()
        self.versions: dict[str, str] = {}
        self.decks: dict[str, Deck] = {}  # By suite.
        self.shared: dict[object, Any] = {}  # For what an extension works out once in a run.

    def models_for(self, job: "Job", repeat: int) -> ModelPool:
        """The models, on the suite's tape if it has one."""
        if job.suite not in self.decks:
            return self.models
        from assay.models.tapes.recording import Track

        label = Label(job.id, job.prompt or "", job.model or "", repeat)
        return self.models.on_track(Track(self.decks[job.suite], label))

    def session_for(self, job: "Job", sample: SampleRecord) -> "Session":
        """For a check or target that calls models: its calls join the sample's trace and tape."""
        from assay.runtime.session import Session

        # Position 0 is an answer outside any suite, whose calls belong to the run itself.
        within = (sample.position, sample.repeat) if sample.position else ()
        journal = Journal(self.ledger, sample.run, *within)
        return Session(self.models_for(job, sample.repeat), journal)

    def without_keys(self, text: str) -> str:
        """A user's program inherits the models' keys, and may print one."""
        names = {alias.key_env for alias in self.models.config.aliases.values() if alias.key_env}
        for name in (*names, "OPENAI_API_KEY"):
            if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_KEY:
                text = text.replace(key, "[redacted]")
        return text

    async def close(self) -> None:
        await self.check_workers.close()
        await self.target_workers.close()
        for connection, _ in self.services.values():
            await connection.close()
