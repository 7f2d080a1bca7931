"""Opening the ledger, bringing it up to date, and the transactions that all access goes through."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from assay.errors import LedgerError
from assay.ledger.tables import R, Table

FILE_NAME = "ledger.sqlite"
_APPLICATION_ID = 0x41535359  # "ASSY"
_MIGRATIONS = Path(__file__).parent / "migrations"
_BUSY_SECONDS = 60


def make_state_dir(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # ASSAY_HOME may name a folder that holds other things, which git should go on seeing.
    if folder.name == ".assay" or not any(folder.iterdir()):
        ignore = folder / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_text("*\n")


class Ledger:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        """Without `create`, a ledger that does not exist reads as empty and leaves no file."""
        self.folder = folder
        self.path = folder / FILE_NAME
        with self._translating():
            if create:
                make_state_dir(folder)
            self._on_disk = create or self.path.exists()
            self._db = sqlite3.connect(
                self.path if self._on_disk else ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                self._migrate()
            except BaseException:
                self._db.close()
                raise
            # With WAL, a commit outlives a killed process; a power cut can undo only the latest.
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _migrate(self) -> None:
        scripts = sorted(_MIGRATIONS.glob("*.sql"))
        if self._version(len(scripts)) == len(scripts):
            return
        if not self._on_disk:
            self._apply(scripts)
            return
        from filelock import FileLock

        # Switching to WAL does not wait for other processes, so they take turns here.
        with FileLock(self.folder / "migration.lock"):
            self._db.execute("PRAGMA journal_mode = WAL")
            self._apply(scripts)

    def _apply(self, scripts: list[Path]) -> None:
        for number in range(self._version(len(scripts)) + 1, len(scripts) + 1):
            self._db.executescript(
                f"BEGIN IMMEDIATE; {scripts[number - 1].read_text('utf-8')}\n"
                f"PRAGMA application_id = {_APPLICATION_ID}; "
                f"PRAGMA user_version = {number}; COMMIT;"
            )

    def _version(self, newest: int) -> int:
        version, application, tables = self._db.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise LedgerError(f"{self.path} is not an Assay ledger. Move it, or set ASSAY_HOME.")
        if version > newest:
            raise LedgerError(
                f"{self.path} was written by a newer Assay (format {version}; this one reads up "
                f"to {newest}). It was left untouched. Upgrade Assay, or set ASSAY_HOME."
            )
        return int(version)

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise LedgerError(
                f"Cannot use the ledger {self.path}: {error}. What it already holds is kept."
            ) from None
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise LedgerError(
                f"The ledger {self.path} is damaged: {error}. It was left untouched. Restore it "
                "from a backup, or move it away to start a new one."
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """One inside another is part of the outer one. Never `await` within it."""
        if self._db.in_transaction:
            yield self._db
            return
        with self._translating(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def rows(self, query: str, parameters: Sequence[object] = ()) -> Iterator[Any]:
        with self._translating():
            for row in self._db.execute(query, parameters):  # noqa: UP028
                yield row  # `yield from` would close the cursor late, perhaps after the ledger.

    def select(self, table: Table[R], clause: str, *parameters: object) -> Iterator[R]:
        return map(table.from_row, self.rows(f"{table.select} {clause}", parameters))

    def first(self, table: Table[R], clause: str, *parameters: object) -> R | None:
        found = list(self.select(table, f"{clause} LIMIT 1", *parameters))
        return found[0] if found else None

    def save(self, table: Table[R], record: R) -> int:
        """Store one record now, and return its row number."""
        with self.transaction() as db:
            return db.execute(table.upsert, table.to_row(record)).lastrowid or 0

    def size(self) -> int:
        [(size,)] = self.rows(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        return int(size)

    def damage(self) -> list[str]:
        """The first few faults that SQLite finds on reading every page, index and reference."""
        faults = [fault for (fault,) in self.rows("PRAGMA integrity_check(5)") if fault != "ok"]
        orphans = self.rows('SELECT DISTINCT "table", parent FROM pragma_foreign_key_check')
        return faults + [f"rows of {table} refer to missing {parent}" for table, parent in orphans]

    def compact(self) -> None:
        with self._translating():
            self._db.execute("VACUUM")
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
