"""Files out: whole or not at all."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TextIO

from assay.core.errors import AssayError

_DRAFT_SUFFIX = ".assay-partial"


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 text that takes the place of `path` only once it is complete."""
    try:
        if path.exists() and not path.is_file():  # Such as /dev/null, which must stay what it is.
            with path.open("w", encoding="utf-8", newline="") as device:
                yield device
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(path.parent.absolute())
        with _draft_for(path) as draft:
            with draft.open("w", encoding="utf-8", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    """A new, empty file, which is locked while its writer lives."""
    while True:
        # A name that cannot be foreseen, so that nobody can put a link there first.
        draft = path.with_name(f".{path.name[:48]}.{os.urandom(8).hex()}{_DRAFT_SUFFIX}")
        try:
            with draft.open("xb") as holder:
                if sys.platform == "win32":
                    holder.close()  # An open file cannot be renamed there.
                else:
                    _lock(holder.fileno(), wait=True)
                if draft.exists():  # Another process may have swept it up before it was locked.
                    yield draft
                    return
        finally:
            draft.unlink(missing_ok=True)


@cache
def _remove_abandoned_drafts(folder: Path) -> None:
    """Clear up after killed writers, once for each folder that this process writes to."""
    for draft in folder.glob(f".*{_DRAFT_SUFFIX}"):
        with suppress(OSError):
            if draft.is_file():
                with draft.open("rb") as file:
                    if _lock(file.fileno(), wait=False):
                        draft.unlink()


def _lock(descriptor: int, *, wait: bool) -> bool:
    """False if another process has the lock, or if this system has no such locks."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            return True
    return False


def append_lines(path: Path, text: str) -> None:
    """Add to a log in one write, and take back what a full disk lets through of it."""
    try:
        with path.open("ab", buffering=0) as file:
            size, content = file.seek(0, os.SEEK_END), text.encode()
            if file.write(content) != len(content):
                file.truncate(size)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None
