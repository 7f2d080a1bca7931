"""The SHA-256 of each input, and what has changed since a job began."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from assay.core.errors import InputError
from assay.solve.task import Task

Pins = dict[str, str]
_MOST_NAMED = 5


def sha256_of(path: Path) -> str:
    """Of the raw bytes: text mode turns CRLF into LF, and a published digest would not match."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def pin(task: Task) -> Pins:
    inputs = task.inputs()
    if isinstance(inputs, Mapping):
        return {name: hashlib.sha256(content).hexdigest() for name, content in inputs.items()}
    paths = [Path(path).absolute() for path in inputs]
    if not paths:
        return {}
    # Names are relative, so that a job survives the moving of its inputs.
    base = os.path.commonpath([path.parent for path in paths])
    return {path.relative_to(base).as_posix(): sha256_of(path) for path in paths}


def refuse_changes(then: Pins, now: Pins, folder: Path) -> None:
    changes = [
        f"{name} {'is new' if name not in then else 'has changed' if name in now else 'is gone'}"
        for name in sorted(then.keys() | now.keys())
        if then.get(name) != now.get(name)
    ]
    if changes:
        more = f", and {len(changes) - _MOST_NAMED:,} more" if len(changes) > _MOST_NAMED else ""
        raise InputError(
            f"The job in {folder} began with other inputs, by their SHA-256: "
            f"{', '.join(changes[:_MOST_NAMED])}{more}. Restore them, or use a new --dir."
        )
