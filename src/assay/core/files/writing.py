"""Files out: whole or not at all, and never over a user's own."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, TextIO

import msgspec

from assay.core.encoding import to_json_text
from assay.core.errors import AssayError, InputError

DRAFT_SUFFIX = ".assay-partial"
_BYTES_THAT_TELL = 4096
_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))


def real_path(path: Path) -> Path:
    """Where a write would land. `new/../cases.csv` does not exist only until `new` is made."""
    return Path(os.path.realpath(path))


def refuse_overwrite(path: Path, advice: str, *, own: str | None = None) -> None:
    """Raises InputError if a file is there, unless it is empty or begins like the pattern `own`.

    The content decides, so this holds under any name and for files that no run has recorded.
    """
    try:
        if not (real := real_path(path)).is_file():
            return
        with real.open("rb") as file:
            start = file.read(_BYTES_THAT_TELL).decode(errors="replace")
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None
    if start and not (own and re.match(own, start, re.DOTALL)):
        raise InputError(f"{path} already exists, and would be overwritten. {advice}")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 text that takes the place of `path` only once it is complete."""
    try:
        # Such as /dev/null or /dev/stdout, which must stay what they are.
        if path.exists() and (not path.is_file() or path.parent in _DEVICE_FOLDERS):
            with path.open("w", encoding="utf-8", newline="") as device:
                yield device
            return
        with _draft_for(path) as draft:
            file = io.TextIOWrapper(draft, encoding="utf-8", newline="")
            yield file
            file.flush()
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None


def write_json_file(path: Path, value: object) -> None:
    """Indented, for people to read."""
    with replacing(path) as file:
        file.write(msgspec.json.format(to_json_text(value)) + "\n")


def write_whole(path: Path, content: bytes) -> None:
    """Raises OSError."""
    with _draft_for(path) as draft:
        draft.write(content)


@contextmanager
def _draft_for(path: Path) -> Iterator[BinaryIO]:
    """A new, empty file, which is locked while its writer lives, and then becomes `path`."""
    folder = path.parent
    if not folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
    remove_abandoned_drafts(folder.absolute())
    while True:
        # A name that cannot be foreseen, so that nobody can put a link there first.
        draft = folder / f".{path.name[:48]}.{os.urandom(8).hex()}{DRAFT_SUFFIX}"
        try:
            with draft.open("xb") as file:
                lock_file(file.fileno(), wait=True)
                if draft.exists():  # Another process may have swept it up before it was locked.
                    yield file
                    file.flush()
                    os.fsync(file.fileno())
                    if sys.platform == "win32":
                        file.close()  # An open file cannot be renamed there.
                    draft.replace(path)
                    return
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


@cache
def remove_abandoned_drafts(folder: Path) -> None:
    """Clear up after killed writers, once for each folder that this process writes to."""
    for draft in folder.glob(f".*{DRAFT_SUFFIX}"):
        with suppress(OSError):
            if draft.is_file():
                with draft.open("rb") as file:
                    if lock_file(file.fileno(), wait=False):
                        draft.unlink()


def lock_file(descriptor: int, *, wait: bool) -> bool:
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
