"""Being the only process at a piece of work. The system frees the claim of one that dies."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.core.errors import InputError

_SECONDS_TO_WAIT = 0.5  # Another process may hold the lock only to see whether it is held.


@contextmanager
def alone_at(lock_file: Path, *, if_taken: str) -> Iterator[None]:
    """Raises InputError, with the words `if_taken` when another process has the lock."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=_SECONDS_TO_WAIT)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(if_taken) from None
    except OSError as error:
        raise InputError(f"Cannot write to {lock_file.parent}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def is_held(lock_file: Path, *, else_remove: bool = False) -> bool:
    from filelock import FileLock, Timeout

    if not lock_file.exists():
        return False
    try:
        with FileLock(lock_file, blocking=False):
            if else_remove and sys.platform != "win32":  # There, letting go removes it.
                lock_file.unlink(missing_ok=True)
    except Timeout:
        return True
    return False
