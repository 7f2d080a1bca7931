"""Making a ledger, and bringing an older one up to date."""

import os
import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path

from assay.ledger.integrity import APPLICATION_ID, beside, format_of

_SCRIPTS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
FORMAT = len(_SCRIPTS)


def migrate(db: sqlite3.Connection, version: int = 0) -> None:
    for number, script in enumerate(_SCRIPTS[version:], version + 1):
        db.executescript(
            f"BEGIN IMMEDIATE; {script.read_text('utf-8')}\n"
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT;"
        )


def create(path: Path) -> None:
    """A ledger appears whole, so no process meets a half-made one, and an empty file is damage."""
    with _one_at_a_time(path):
        if path.exists():
            return
        # What an earlier ledger left must not be read into this one.
        for suffix in ("new", "new-wal", "new-shm", "wal", "shm", "seal"):
            beside(path, suffix).unlink(missing_ok=True)
        draft = beside(path, "new")
        try:
            with closing(sqlite3.connect(draft, isolation_level=None)) as db:
                # Twice the default, which halves the writes of long answers.
                db.execute("PRAGMA page_size = 8192")
                db.execute("PRAGMA journal_mode = MEMORY")
                db.execute("PRAGMA synchronous = OFF")  # Once is enough, when it is whole.
                migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    with _one_at_a_time(path):
        migrate(db, format_of(db, path, FORMAT))


def _one_at_a_time(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(path.with_name("migration.lock"))
