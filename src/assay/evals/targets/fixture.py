"""The folder that each sample of an agent suite starts from, and what a sample changed in it."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from msgspec import Struct

from assay.agent.tools.workspace import Workspace, real
from assay.core.encoding import digest
from assay.core.errors import InputError
from assay.core.files.scratch import scratch_folder
from assay.core.fingerprints import sha256_of

MAX_FILES = 20_000
MAX_BYTES = 512 * 2**20

# Made by running things, and different on each machine.
_LEFTOVERS = frozenset({".assay", "__pycache__", ".pytest_cache", ".DS_Store"})

Contents = dict[str, str]  # By name, what each file or link is.


def contents_of(folder: Path) -> Contents:
    workspace, contents = Workspace(folder), {}

    def unreadable(path: Path) -> None:
        contents[workspace.name_of(path)] = "unreadable"

    for path, status in workspace.walk(workspace.root, _is_wanted, unreadable):
        if _is_wanted(path) and not stat.S_ISDIR(status.st_mode):
            contents[workspace.name_of(path)] = _describe(path, status)
    return contents


def differences(before: Contents, after: Contents) -> list[str]:
    return sorted({name for name, _ in before.items() ^ after.items()})


def _is_wanted(path: Path) -> bool:
    return path.name not in _LEFTOVERS


def _describe(path: Path, status: os.stat_result) -> str:
    try:
        if stat.S_ISLNK(status.st_mode):
            return f"link to {path.readlink()}"
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return "special"
        return f"{'program' if status.st_mode & stat.S_IXUSR else 'file'} {sha256_of(path)}"
    except (OSError, InputError):
        return "unreadable"


class Fixture(Struct, frozen=True):
    folder: str | None = None
    digest: str = ""  # Of the contents, which are thus part of the case's fingerprint.

    @classmethod
    def of(cls, folder: Path) -> Self:
        workspace, size = Workspace(folder), 0
        for number, (_, status) in enumerate(workspace.walk(workspace.root, _is_wanted)):
            size += status.st_size
            if number >= MAX_FILES or size > MAX_BYTES:
                raise InputError(
                    f"The workspace {folder} holds more than {MAX_FILES:,} files or "
                    f"{MAX_BYTES // 2**20} MB, and each sample copies it. Use a smaller one."
                )
        contents = contents_of(folder)
        for name, what in contents.items():
            if what in ("special", "unreadable"):
                raise InputError(f"{folder / name} is {what}, so it cannot be copied. Remove it.")
        return cls(str(workspace.root), digest(ascii(sorted(contents.items()))))

    @contextmanager
    def copy(self, without: Sequence[Path]) -> Iterator[Path]:
        """A fresh copy, alone in a folder of its own. Links stay links."""
        private = set(map(real, without))

        def left_out(folder: str, names: list[str]) -> list[str]:
            paths = (Path(folder, name) for name in names)
            return [path.name for path in paths if not _is_wanted(path) or path in private]

        with scratch_folder() as yard:
            root = yard / "workspace"
            if self.folder:
                shutil.copytree(self.folder, root, symlinks=True, ignore=left_out)
            else:
                root.mkdir()
            yield root
