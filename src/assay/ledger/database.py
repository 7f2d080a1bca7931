"""Opening the ledger, and the transactions that all access goes through."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from assay.core.errors import LedgerError
from assay.ledger import integrity, schema
from assay.ledger.tables import LedgerTable, R

T = TypeVar("T")

FILE_NAME = "ledger.sqlite"
_NEARLY_FULL_BYTES = 2**16
_SIGNS_OF_DAMAGE = ("Could not decode", "unsupported file format", "no such ")

_open_here: list[Path] = []


def make_state_dir(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    # ASSAY_HOME may name a folder that holds other things, which git should go on seeing.
    is_ours = folder.name == ".assay" or all(path == ignore for path in folder.iterdir())
    if is_ours and not (ignore.exists() and ignore.stat().st_size):
        ignore.write_text("*\n")


class Ledger:
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        """Without `create`, a ledger that does not exist reads as empty and leaves no file."""
        self.folder = folder
        self.path = folder / FILE_NAME
        self._is_sound = True
        with self._translating():
            if create:
                make_state_dir(folder)
                if not self.path.exists():
                    schema.create(self.path)
            self._holds_file = self.path.exists()
            self._db = self._open_file() if self._holds_file else _empty()

    def _open_file(self) -> sqlite3.Connection:
        version = integrity.vet(self.path, schema.FORMAT, is_open_here=self.path in _open_here)
        db = _connect(integrity.uri_of(self.path))
        try:
            if version < schema.FORMAT:
                schema.upgrade(db, self.path)
            if integrity.is_writable(self.path):  # A copy made by VACUUM INTO has lost it.
                db.execute("PRAGMA journal_mode = WAL")
            # With WAL, a commit outlives a killed process; a power cut can undo only the latest.
            db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            db.close()
            raise
        _open_here.append(self.path)
        return db

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise self._failure(error) from None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if type(error) not in (sqlite3.DatabaseError, UnicodeDecodeError):
                raise
            raise self._damaged(error) from None

    def _failure(self, error: Exception) -> LedgerError:
        import shutil

        reason = str(error)
        if reason.startswith(_SIGNS_OF_DAMAGE):
            return self._damaged(reason.partition(" with text")[0])
        # SQLite calls a full disk an I/O error, unless it is the main file that cannot grow.
        with suppress(OSError):
            if "is full" in reason or shutil.disk_usage(self.folder).free < _NEARLY_FULL_BYTES:
                reason = "its disk is full"
        return LedgerError(
            f"Cannot use the ledger {self.path}: {reason}. What it already holds is kept."
        )

    def _damaged(self, sign: object) -> LedgerError:
        self._is_sound = False
        return integrity.damaged(self.path, sign)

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

    def decoded(
        self, decode: Callable[[Any], T], query: str, parameters: Sequence[object]
    ) -> Iterator[T]:
        for row in self.rows(query, parameters):
            try:
                record = decode(row)
            except (msgspec.DecodeError, TypeError) as error:
                raise self._damaged(f"a row cannot be read ({error})") from None
            yield record

    def select(self, table: LedgerTable[R], clause: str, *parameters: object) -> Iterator[R]:
        return self.decoded(table.from_row, f"{table.select} {clause}", parameters)

    def first(self, table: LedgerTable[R], clause: str, *parameters: object) -> R | None:
        found = list(self.select(table, f"{clause} LIMIT 1", *parameters))
        return found[0] if found else None

    def save(self, table: LedgerTable[R], record: R) -> int:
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

    def define(self, **functions: Callable[[Any], Any]) -> None:
        """Let queries call these by name."""
        for name, function in functions.items():
            self._db.create_function(name, 1, function, deterministic=True)

    def compact(self) -> None:
        """Leave nothing that was deleted, in free pages or in the write-ahead log."""
        with self._translating():
            self._db.execute("VACUUM")
            [(is_busy, *_)] = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if is_busy:
            raise LedgerError(
                f"Another process is reading {self.path}, so the file still holds what was "
                "dropped. Run this again when it has finished."
            )

    def close(self) -> None:
        self._db.close()
        if self._holds_file:
            self._holds_file = False
            _open_here.remove(self.path)
            if self._is_sound:
                integrity.seal(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, uri=True, timeout=integrity.BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _empty() -> sqlite3.Connection:
    db = _connect(":memory:")
    schema.migrate(db)
    return db
