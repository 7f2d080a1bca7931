"""Deciding whether a file is a sound ledger that this version can use, without writing to it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from assay.core.encoding import count_of, shorten
from assay.core.errors import LedgerError

APPLICATION_ID = 0x41535359  # "ASSY"
BUSY_SECONDS = 60
# Reading every page of a larger one would slow each command, so that is done only when it was
# last written by something else than an Assay that closed it.
ALWAYS_READ_BYTES = 2**20
_SMALLEST_PAGE = 512


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(f"{path.name}-{suffix}")


def damaged(path: Path, sign: object) -> LedgerError:
    with suppress(OSError):
        beside(path, "seal").unlink(missing_ok=True)
    return LedgerError(
        f"The ledger {path} is damaged: {shorten(str(sign))}. It was left untouched. Restore it "
        f"from a backup, or move {path.name}* away to start a new one."
    )


def format_of(db: sqlite3.Connection, path: Path, newest: int) -> int:
    # Plain pragmas, which need not parse a newer version's schema.
    [(version,)] = db.execute("PRAGMA user_version")
    [(application,)] = db.execute("PRAGMA application_id")
    if application != APPLICATION_ID:
        raise LedgerError(
            f"{path} is not an Assay ledger. It was left untouched. Move it, or set ASSAY_HOME."
        )
    if version > newest:
        raise LedgerError(
            f"{path} was written by a newer Assay (format {version}; this one reads up "
            f"to {newest}). It was left untouched. Upgrade Assay, or set ASSAY_HOME."
        )
    if version < 1:
        raise damaged(path, "it has no format version")
    return int(version)


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def uri_of(path: Path, *, read_only: bool = False) -> str:
    is_locked = not is_writable(path)
    mode = "ro" if read_only or is_locked else "rw"
    # An archive can have no side files, and a read-only one left there would outlast a chmod.
    is_archive = is_locked and not beside(path, "wal").exists()
    return f"{path.absolute().as_uri()}?mode={mode}{'&immutable=1' if is_archive else ''}"


def vet(path: Path, newest: int, *, is_open_here: bool) -> int:
    """The ledger's format version. Raises LedgerError, or SQLite's own error."""
    size = path.stat().st_size
    if size < _SMALLEST_PAGE:  # SQLite could take it for a new file, and delete the log beside it.
        raise damaged(path, f"it holds only {count_of(size, 'byte')}")
    # A connection that may write folds a killed process's log into the file as it closes. One
    # that may not leaves an empty log behind, so it is used only where there is a log already.
    has_log = beside(path, "wal").exists()
    with closing(
        sqlite3.connect(uri_of(path, read_only=has_log), uri=True, timeout=BUSY_SECONDS)
    ) as db:
        version = format_of(db, path, newest)
        if not has_log and path.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
            raise damaged(path, "it ends in the middle of a page")
        if size <= ALWAYS_READ_BYTES or not (is_open_here or _is_sealed(path)):
            [(finding,)] = db.execute("PRAGMA integrity_check(1)")
            if finding != "ok":
                raise damaged(path, finding.rpartition("\n")[2])
    return version


def seal(path: Path) -> None:
    """Note how Assay left a sound ledger. A seal that is lost or cut only costs a check."""
    with suppress(OSError):
        if path.stat().st_size > ALWAYS_READ_BYTES and not _is_sealed(path):
            beside(path, "seal").write_bytes(_stamp(path))


def _is_sealed(path: Path) -> bool:
    with suppress(OSError):
        return beside(path, "seal").read_bytes() == _stamp(path)
    return False


def _stamp(path: Path) -> bytes:
    file = path.stat()
    return b"%d %d %d %d\n" % (file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns)
