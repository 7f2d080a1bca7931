"""The register of private text, as a suite's jobs ask for it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from assay.core.config import Config
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.privacy.register import Register


class _PrivateFiles(Register):
    def confinement(self, inputs: Iterable[Path]) -> Confinement:
        return self.of(inputs)


def open_private_files(config: Config, near: Sequence[Path]) -> _PrivateFiles:
    return _PrivateFiles(config)
