"""A throwaway copy of the workspace, which a command sees in the workspace's place."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assay.agent.tools.changes import State, content_at
from assay.agent.tools.survey import Survey
from assay.agent.tools.workspace import Workspace
from assay.agent.tools.writing import version_of
from assay.core.files.scratch import scratch_folder

# Stale bytecode could stand in for a source file that has changed within the second.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"})
_PACKAGES = frozenset({"node_modules", ".tox", ".nox"})
_LARGEST_COPIED = 64 * 2**20


class ScratchCopy:
    def __init__(self, workspace: Workspace, survey: Survey, folder: Path) -> None:
        self._workspace, self._survey, self._copy = workspace, survey, Workspace(folder)
        self.folder = self._copy.root
        self.read_only: list[Path] = []  # These are mounted from the workspace, and not copied.
        entered, hidden = {workspace.root}, {*survey.hidden()}
        for path, status in survey.entries.items():
            if path.parent not in entered or path in hidden or path.name in CACHES:
                continue
            twin, is_big = self._twin(path), status.st_size > _LARGEST_COPIED
            if workspace.is_protected(path) or path.name in _PACKAGES or is_big:
                self.read_only.append(path)
                if not stat.S_ISLNK(status.st_mode):
                    continue
            if stat.S_ISDIR(status.st_mode):
                twin.mkdir()
                entered.add(path)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                with suppress(FileNotFoundError, PermissionError):
                    shutil.copy2(path, twin, follow_symlinks=False)
        self._mounted = hidden.union(self.read_only)
        self._before = self._versions()

    def _twin(self, path: Path) -> Path:
        return self.folder / self._workspace.name_of(path)

    def _versions(self) -> dict[Path, object]:
        """A program can put a file's time back, but not the time at which it did that."""
        self._copy.regain_access()
        return {
            self._workspace.root / self._copy.name_of(path): stat.S_ISDIR(status.st_mode)
            or (version_of(status), status.st_ctime_ns)
            for path, status in self._copy.walk(self.folder, lambda path: path.name not in CACHES)
            if path.name not in CACHES
        }

    def touched(self) -> set[Path]:
        """The workspace's paths whose twins were made, written or removed."""
        return {path for path, _ in self._before.items() ^ self._versions().items()} - self._mounted

    def changes(self) -> State:
        """Without the files that someone changed in the workspace meanwhile."""
        return {
            path: content
            for path in filter(self._is_as_copied, self.touched())
            if (content := content_at(self._copy, self._twin(path)))
            != content_at(self._workspace, path)
        }

    def _is_as_copied(self, path: Path) -> bool:
        now = path.lstat() if os.path.lexists(path) else None
        return version_of(now) == version_of(self._survey.entries.get(path))


@contextmanager
def scratch_copy(workspace: Workspace, survey: Survey) -> Iterator[ScratchCopy]:
    with scratch_folder() as yard:
        (folder := yard / "copy").mkdir()  # A command cannot open the yard to other users.
        yield ScratchCopy(workspace, survey, folder)
