"""Remembers what was learned about a model, and keeps converted weights."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from assay.core.observer import Observer

# Raise this when the converter's output or the record changes: every entry is then made again.
_VERSION = 1

Stamps = dict[str, tuple[int, int, int]]


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """Facts about a GGUF model, true while the files `served` and `sources` keep their stamps."""

    path: str
    digest: str
    parameters: int
    trained_context: int
    chat_template: str
    served: Stamps
    sources: Stamps = {}
    version: int = _VERSION


def stamp(paths: Iterable[Path]) -> Stamps:
    """What tells that a file has changed, short of reading it."""
    # The change time catches a copy that kept the size and the modification time.
    statuses = {str(path): path.stat() for path in paths}
    return {name: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in statuses.items()}


def cache_folder() -> Path:
    if override := os.environ.get("ASSAY_CACHE"):
        return Path(override).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("assay", appauthor=False)


class Entry:
    """One model's folder in the cache. Readers take no lock: files appear only by renaming."""

    def __init__(self, label: str, *, key: str) -> None:
        self._label = label
        readable = re.sub(r"[^\w.-]", "-", label, flags=re.ASCII)[-80:]
        unique = hashlib.sha256(os.fsencode(f"{label}\0{key}")).hexdigest()[:12]
        self._folder = cache_folder() / "models" / f"{readable}-{unique}"
        self._record = self._folder / "record.json"

    def get(self, sources: list[Path], make: Callable[[], Record], observer: Observer) -> Record:
        """The stored record if nothing has changed, else a new one, made by one process only."""
        if record := self._read(stamp(sources)):
            return record
        with self._lock(observer):
            # Stamped before the work, so that a file which changes meanwhile is noticed next time.
            stamps = stamp(sources)
            if record := self._read(stamps):
                return record
            record = msgspec.structs.replace(make(), sources=stamps)
            with self.draft() as draft:
                draft.write_bytes(msgspec.json.encode(record))
                _publish(draft, self._record)
            self._remove_superseded(record)
            return record

    def peek(self, sources: list[Path]) -> Record | None:
        """The stored record if nothing has changed."""
        with suppress(OSError):
            return self._read(stamp(sources))
        return None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A file to write under the lock. Its fixed name reuses what a killed process left."""
        path = self._folder / "draft"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def adopt(self, drafted: Record) -> Record:
        """Keep a finished draft, named by its digest so that a path never means other weights."""
        path = self._folder / f"{drafted.digest.removeprefix('sha256:')[:16]}.gguf"
        _publish(Path(drafted.path), path)
        return msgspec.structs.replace(drafted, path=str(path), served=stamp([path]))

    def _read(self, sources: Stamps) -> Record | None:
        try:
            record = msgspec.json.decode(self._record.read_bytes(), type=Record)
            served = stamp(map(Path, record.served))
        except (OSError, msgspec.DecodeError):
            return None
        current = (record.version, record.sources, record.served) == (_VERSION, sources, served)
        return record if current else None

    @contextmanager
    def _lock(self, observer: Observer) -> Iterator[None]:
        import filelock

        self._folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._folder / "lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            observer.notice(f"Waiting for another process that is preparing {self._label}.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _remove_superseded(self, record: Record) -> None:
        for path in self._folder.glob("*.gguf"):
            if str(path) != record.path:
                with suppress(PermissionError):  # Windows keeps a file that an engine has open.
                    path.unlink()


def _publish(draft: Path, path: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)
