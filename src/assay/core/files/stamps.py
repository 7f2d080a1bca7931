"""Noticing that a file was written, without reading it."""

import os
import stat

Stamp = tuple[int, int]


def stamp_of(path: "str | os.PathLike[str]") -> Stamp | None:
    """None unless it is a regular file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else None
