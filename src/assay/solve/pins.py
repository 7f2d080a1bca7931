"""The SHA-256 of each input, and what has changed since a job began."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from assay.core.errors import InputError
from assay.core.fingerprints import Pins, differences, sha256_of
from assay.solve.task import Task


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
    if changes := differences(then, now):
        raise InputError(
            f"The job in {folder} began with other inputs, by their SHA-256: {changes}. "
            "Restore them, or use a new --dir."
        )
