"""The one folder that an agent works in, and the parts of it that are not the agent's."""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from assay.agent.tools.base import Denied
from assay.core.config import CONFIG_NAME
from assay.core.errors import InputError
from assay.models.lockfile import LOCK_NAME

# At any depth and in any letter case. What these hold is later run or trusted outside the sandbox.
HIDDEN_NAMES = frozenset({".assay"})
READ_ONLY_NAMES = frozenset({".git", CONFIG_NAME, LOCK_NAME})
_LONGEST_PATH = 3500  # With a name added, it is still a path that the system takes.

Entry = tuple[Path, os.stat_result]


class Outside(Denied):
    def __init__(self) -> None:
        super().__init__("the path is outside the workspace")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class Workspace:
    def __init__(
        self,
        root: Path,
        *,
        read_only: Iterable[Path] = (),
        hidden: Iterable[Path] = (),
        venv: Path | None = None,
    ) -> None:
        if os.open not in os.supports_dir_fd:
            raise InputError("The agent cannot confine its file tools on this system. Use WSL.")
        self.root = real(root)
        if not self.root.is_dir():
            raise InputError(f"The workspace {root} is not a folder.")
        hidden = list(hidden)
        if around := next((p for p in hidden if self.root.is_relative_to(real(p))), None):
            raise InputError(f"No agent may read {around}. Choose a workspace outside it.")
        # Any of these may be a link to an ordinary path of the workspace.
        named = [self.root / name for name in (*READ_ONLY_NAMES, ".git/hooks")]
        named += (self.root / ".git/hooks").glob("*")
        self.venv = venv
        self._read_only = self._inside([*read_only, *named, *([venv] if venv else [])])
        self._hidden = self._inside([*hidden, *(self.root / name for name in HIDDEN_NAMES)])

    def hide(self, paths: Iterable[Path]) -> None:
        self._hidden += self._inside(paths)

    def _inside(self, paths: Iterable[Path]) -> tuple[str, ...]:
        """Both where each path stands and where it leads, as prefixes to compare with."""
        both = {form for path in paths for form in (real(path.parent) / path.name, real(path))}
        return tuple(self._folded(path) for path in both if self.root in path.parents)

    def _folded(self, path: Path) -> str:
        return f"{self.name_of(path).casefold()}/"

    def name_of(self, path: Path) -> str:
        return str(path)[len(str(self.root)) :].lstrip("/") or "."

    def _is_among(self, path: Path, prefixes: tuple[str, ...], names: frozenset[str]) -> bool:
        folded = self._folded(path)
        return folded.startswith(prefixes) or not names.isdisjoint(folded.split("/"))

    def is_hidden(self, path: Path) -> bool:
        return self._is_among(path, self._hidden, HIDDEN_NAMES)

    def is_protected(self, path: Path) -> bool:
        return self._is_among(path, self._read_only, READ_ONLY_NAMES) or self.is_hidden(path)

    def leads_to_protected(self, path: Path) -> bool:
        """Whether it is a folder above a protected path, which may not exist yet."""
        folded = self._folded(path)
        return any(prefix.startswith(folded) for prefix in (*self._read_only, *self._hidden))

    def resolve(self, written: str, *, writing: bool = False) -> Path:
        """Where a model's path really leads. Raises Denied unless the agent may go there."""
        if "\0" in written:
            raise Denied("the path holds a null character")
        # Twice: past a loop of links, `realpath` drops `..` and leaves the other links as they are.
        path = real(real(self.root / written))
        if path != real(path):
            raise Denied("the path leads through a loop of links")
        if not path.is_relative_to(self.root) or written.partition("/")[0] == "~":
            raise Outside
        as_written = Path(os.path.normpath(self.root / written))
        forms = [form for form in (path, as_written) if form.is_relative_to(self.root)]
        if any(map(self.is_hidden, forms)):
            raise Denied("the path holds Assay's own private data")
        if writing and any(map(self.is_protected, forms)):
            raise Denied("the path is protected: it configures git, Python or Assay itself")
        return path

    def regain_access(self) -> None:
        """A command can take our own permissions off the folder, to hide what it did there."""
        if not os.access(self.root, os.R_OK | os.X_OK):
            self.root.chmod(self.root.stat().st_mode | stat.S_IRWXU)

    @contextmanager
    def open_folder(self, folder: Path, *, create: bool = False) -> Iterator[int]:
        """Open a resolved folder name by name, so that a link made since is not followed."""
        flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
        descriptor = os.open(self.root, flags)
        try:
            for name in folder.relative_to(self.root).parts:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(name, dir_fd=descriptor)
                descriptor, parent = os.open(name, flags, dir_fd=descriptor), descriptor
                os.close(parent)
            yield descriptor
        finally:
            os.close(descriptor)

    def entries(self, folder: Path) -> list[Entry]:
        """What is directly in a folder, by name. Links are not followed."""
        if len(os.fsencode(folder)) > _LONGEST_PATH:
            raise OSError(errno.ENAMETOOLONG, os.strerror(errno.ENAMETOOLONG))
        found = []
        with self.open_folder(folder) as descriptor:
            for name in sorted(os.listdir(descriptor)):  # noqa: PTH208
                with suppress(FileNotFoundError):
                    found.append((folder / name, os.lstat(name, dir_fd=descriptor)))
        return found

    def walk(
        self,
        folder: Path,
        enter: Callable[[Path], bool],
        unreadable: Callable[[Path], object] = lambda path: None,
    ) -> Iterator[Entry]:
        """Everything below a folder, the shallowest first."""
        waiting = [folder]
        for current in waiting:
            try:
                entries = self.entries(current)
            except OSError:
                unreadable(current)
                continue
            yield from entries
            waiting += [p for p, status in entries if stat.S_ISDIR(status.st_mode) and enter(p)]
