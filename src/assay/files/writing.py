"""Files out: whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from assay.errors import AssayError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write UTF-8 text that takes the place of `path` only once it is complete."""
    # A name that cannot be foreseen, so that nobody can put a link there first.
    partial = path.with_name(f".{path.name[:64]}.{os.urandom(8).hex()}.partial")
    try:
        if path.exists() and not path.is_file():  # Such as /dev/null, which must stay what it is.
            with path.open("w", encoding="utf-8", newline="") as device:
                yield device
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("x", encoding="utf-8", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None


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
