"""A look at the whole workspace before a command and after it.

The sandbox confines a command to the workspace. This finds what in there still leads out.
"""

import os
import stat
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path

from assay.agent.tools.base import Denied
from assay.agent.tools.workspace import Workspace
from assay.agent.tools.writing import version_of

MAX_ENTRIES = 500_000
_MAX_MOUNTS = 200
_PRIVILEGE_BITS = stat.S_ISUID | stat.S_ISGID


class Survey:
    def __init__(self, workspace: Workspace, most: int | None = None) -> None:
        self._workspace = workspace
        self._unreadable: list[Path] = []
        self.entries: dict[Path, os.stat_result] = {}
        for path, status in workspace.walk(
            workspace.root, lambda path: not workspace.is_hidden(path), self._unreadable.append
        ):
            self.entries[path] = status
            if most and len(self.entries) > most:
                raise Denied(f"the workspace holds more than {most:,} files and folders")
        protected = set(filter(workspace.is_protected, self.entries))
        self._protected = {path for path in protected if path.parent not in protected}
        self._links = {
            path: _target_of(path)
            for path, status in self.entries.items()
            if stat.S_ISLNK(status.st_mode)
            and (path in self._protected or workspace.leads_to_protected(path))
        }

    def hidden(self) -> list[Path]:
        """Sockets and pipes lead to programs outside. What we cannot see may hold either."""
        channels = (
            path
            for path, status in self.entries.items()
            if stat.S_ISSOCK(status.st_mode) or stat.S_ISFIFO(status.st_mode)
        )
        private = filter(self._workspace.is_hidden, self.entries.keys() - self._links.keys())
        return [*sorted(private), *channels, *self._unreadable]

    def read_only(self) -> list[Path]:
        """What is protected, and files that a hard link shares with some other place."""
        names: dict[tuple[int, int], list[Path]] = defaultdict(list)
        for path, status in self.entries.items():
            if stat.S_ISREG(status.st_mode) and status.st_nlink > 1:
                names[status.st_dev, status.st_ino].append(path)
        shared = {
            path
            for paths in names.values()
            if len(paths) < self.entries[paths[0]].st_nlink
            or any(map(self._workspace.is_protected, paths))
            for path in paths
        }
        while len(shared) > _MAX_MOUNTS:  # As in a virtual environment: protect folders instead.
            depth = max(len(path.parts) for path in shared)
            shared = {path.parent if len(path.parts) == depth else path for path in shared}
        return sorted(self._protected | shared)

    def undo_intrusions(self, earlier: "Survey") -> list[str]:
        """Set aside what was made in a protected place, which no mount could cover beforehand."""
        guarded = earlier._protected | {*earlier._unreadable}
        new = (self._protected | {*self._unreadable}) - guarded
        for path in self._links.keys() | earlier._links.keys():
            if self._links.get(path) != earlier._links.get(path):
                new.add(path)
        for path, status in self.entries.items():
            is_privileged = stat.S_ISREG(status.st_mode) and status.st_mode & _PRIVILEGE_BITS
            if is_privileged and version_of(status) != version_of(earlier.entries.get(path)):
                with suppress(OSError):
                    path.chmod(status.st_mode & 0o777)
        for path in sorted(new, reverse=True):
            with suppress(OSError):  # One that cannot be put right must not spare the others.
                _set_aside(path)
                if path in earlier._links:
                    path.symlink_to(earlier._links[path])
        return sorted(map(self._workspace.name_of, new))

    def changed_since(self, earlier: "Survey") -> set[str]:
        return {
            self._workspace.name_of(path)
            for path in self.entries.keys() | earlier.entries.keys()
            if self._file_version(path) != earlier._file_version(path)
        }

    def _file_version(self, path: Path) -> tuple[int, ...] | None:
        status = self.entries.get(path)
        return None if status and stat.S_ISDIR(status.st_mode) else version_of(status)


def _target_of(link: Path) -> Path:
    try:
        return link.readlink()
    except OSError:
        return link


def _set_aside(path: Path) -> None:
    """Renamed and not deleted, since the user may have made it meanwhile."""
    if os.path.lexists(path):
        if not os.access(path.parent, os.W_OK):
            path.parent.chmod(path.parent.stat().st_mode | stat.S_IRWXU)
        names = (path.with_name(f"{path.name}.denied-{number}") for number in count(1))
        path.rename(next(name for name in names if not os.path.lexists(name)))
