"""The SHA-256 of each input, and what has changed since a job began."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.fingerprints import Pins, differences, sha256_of
from assay.solve.task import Task


class Inputs:
    """A task's inputs as they are now."""

    def __init__(self, task: Task) -> None:
        self._reads = getattr(task, "inputs_of", None)
        self._base = ""
        if isinstance(inputs := task.inputs(), Mapping):
            self.pins = {name: hashlib.sha256(data).hexdigest() for name, data in inputs.items()}
            return
        paths = [str(Path(path).absolute()) for path in inputs]  # Text takes far less memory.
        # Names are relative, so that a job survives the moving of its inputs.
        self._base = os.path.commonpath([*{Path(path).parent for path in paths}] or [Path()])
        self.pins = {self._name(path): sha256_of(Path(path)) for path in paths}

    @property
    def may_change(self) -> bool:
        """Whether the task says which of them each step reads."""
        return self._reads is not None

    def read_by(self, step: str, pins: Pins | None = None) -> tuple[str, ...]:
        """A mark for each input of the step: of its file's name, and of its content in `pins`."""
        names = [*map(self._name, self._reads(step))] if self._reads else []
        if unknown := [name for name in names if name not in self.pins]:
            raise InputError(f"The step {step!r} reads {unknown[0]}, which `inputs` does not give.")
        return tuple(_mark(name, (pins or self.pins).get(name)) for name in names)

    def marks(self) -> set[str]:
        return {_mark(*pin) for pin in self.pins.items()}

    def _name(self, given: Path | str) -> str:
        if not self._base:
            return str(given)
        name = str(Path(given).absolute()).removeprefix(self._base)
        return name.replace(os.sep, "/").lstrip("/")


def _mark(name: str, sha256: str | None) -> str:
    return digest((name.rpartition("/")[2], sha256))[:16]


def refuse_changes(then: Pins, now: Pins, folder: Path) -> None:
    if changes := differences(then, now):
        raise InputError(
            f"The job in {folder} began with other inputs, by their SHA-256: {changes}. "
            "Restore them, or use a new --dir."
        )
