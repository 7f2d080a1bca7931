"""What an agent changed: enough to show it as a patch, and to take it back."""

import difflib
import io
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from assay.agent.tools.text_files import save
from assay.agent.tools.workspace import Workspace
from assay.core.files.writing import write_whole


class Content(NamedTuple):
    mode: int
    data: bytes = b""  # For a link, its target.


State = Mapping[Path, Content | None]  # None where there is nothing.


def content_at(workspace: Workspace, path: Path) -> Content | None:
    """No link is followed."""
    with suppress(FileNotFoundError, NotADirectoryError), workspace.open_folder(path.parent) as at:
        mode = os.lstat(path.name, dir_fd=at).st_mode
        if stat.S_ISLNK(mode):
            return Content(mode, os.fsencode(os.readlink(path.name, dir_fd=at)))
        if not stat.S_ISREG(mode):
            return Content(mode)
        with os.fdopen(os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=at), "rb") as file:
            return Content(mode & ~(stat.S_ISUID | stat.S_ISGID), file.read())
    return None


class Changes:
    """`backup` holds each file as it was found, in case this process is killed."""

    def __init__(self, workspace: Workspace, backup: Path | None = None) -> None:
        self._workspace = workspace
        self._backup = backup
        self.found: dict[Path, Content | None] = {}
        self._left: dict[Path, Content | None] = {}
        self.shared: set[Path] = set()  # Someone else has changed these since the agent did.

    def state(self) -> State:
        return {path: left for path, left in self._left.items() if left != self.found[path]}

    @contextmanager
    def changing(self, path: Path) -> Iterator[None]:
        paths = [path, *(folder for folder in path.parents if not os.path.lexists(folder))]
        for each in paths:
            self._look_at(each)
        try:
            yield
        finally:
            self._left |= {each: content_at(self._workspace, each) for each in paths}

    def _look_at(self, path: Path) -> None:
        now = content_at(self._workspace, path)
        if path in self.found:
            if now != self._left[path]:
                self.shared.add(path)
            return
        if self._backup and now and stat.S_ISREG(now.mode):
            self._backup.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(self._backup / self._workspace.name_of(path), now.data)
        self.found[path] = self._left[path] = now

    def go_back(self, state: State) -> None:
        """To an earlier state; `{}` is the first. What someone else changed stays as it is."""
        for path in self.found:
            self._look_at(path)
        wanted = {**self.found, **state}
        self.put({p: c for p, c in wanted.items() if c != self._left[p] and p not in self.shared})

    def put(self, state: State) -> None:
        """One path that cannot be changed does not stop the others."""
        for path in sorted(state, reverse=True):
            with suppress(OSError), self.changing(path):
                self._clear(path, state[path])
        for path in sorted(state):
            if content := state[path]:
                with suppress(OSError), self.changing(path):
                    self._make(path, content)

    def _clear(self, path: Path, coming: Content | None) -> None:
        now = self._left[path]
        if now and not (coming and stat.S_ISREG(now.mode) and stat.S_ISREG(coming.mode)):
            with self._workspace.open_folder(path.parent) as at:
                (os.rmdir if stat.S_ISDIR(now.mode) else os.unlink)(path.name, dir_fd=at)

    def _make(self, path: Path, content: Content) -> None:
        with self._workspace.open_folder(path.parent, create=True) as at:
            if stat.S_ISDIR(content.mode):
                os.mkdir(path.name, dir_fd=at)
                os.chmod(path.name, stat.S_IMODE(content.mode) | stat.S_IRWXU, dir_fd=at)
            elif stat.S_ISLNK(content.mode):
                os.symlink(os.fsdecode(content.data), path.name, dir_fd=at)
            elif stat.S_ISREG(content.mode):
                earlier = os.lstat(path.name, dir_fd=at) if self._left[path] else None
                save(self._workspace, path, content.data, earlier)
                os.chmod(path.name, content.mode & 0o777, dir_fd=at)

    def patch(self, state: State) -> bytes:
        """From what was found to `state`, for `git apply` or `patch -p1`."""
        return b"".join(
            line
            for path in sorted(state)
            for line in _diff(self._workspace.name_of(path), self.found[path], state[path])
        )


def _diff(name: str, *sides: Content | None) -> Iterator[bytes]:
    old, new = (side if side and not stat.S_ISDIR(side.mode) else None for side in sides)
    if old == new or any(side and b"\0" in side.data for side in (old, new)):
        return
    if old and new and stat.S_IFMT(old.mode) != stat.S_IFMT(new.mode):
        yield from (*_diff(name, old, None), *_diff(name, None, new))
        return
    a, b = _quoted(f"a/{name}"), _quoted(f"b/{name}")
    yield b"diff --git %b %b\n" % (a, b)
    was, now = (side and _git_mode(side.mode) for side in (old, new))
    if was and now and was != now:
        yield b"old mode %o\nnew mode %o\n" % (was, now)
    elif was != now:
        yield b"%b file mode %o\n" % (b"new" if now else b"deleted", was or now or 0)
    before, after = (io.BytesIO(side.data if side else b"").readlines() for side in (old, new))
    names = (a if old else b"/dev/null", b if new else b"/dev/null")
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, *names):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _git_mode(mode: int) -> int:
    return 0o120000 if stat.S_ISLNK(mode) else 0o100755 if mode & stat.S_IXUSR else 0o100644


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = b"".join(b"\\%03o" % c if c < 32 or c in b'"\\' else bytes([c]) for c in raw)
    return raw if escaped == raw and b" " not in raw else b'"%b"' % escaped
