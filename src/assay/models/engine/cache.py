"""Remembers what was learned about a model, and keeps converted weights."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from assay.core.errors import InputError
from assay.core.fingerprints import sha256_of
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
    projector: str | None = None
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


def prepared_records() -> Iterator[tuple[str, Record]]:
    """The models whose files are as they were, each with the readable part of its folder's name."""
    for file in cache_folder().glob("models/*/record.json"):
        if record := _read_record(file):
            yield file.parent.name.rpartition("-")[0], record


def _read_record(file: Path) -> Record | None:
    try:
        record = msgspec.json.decode(file.read_bytes(), type=Record)
        served = stamp(map(Path, record.served))
    except (OSError, msgspec.DecodeError):
        return None
    return record if (record.version, record.served) == (_VERSION, served) else None


class CacheEntry:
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
            record = msgspec.structs.replace(self._recover(stamps) or make(), sources=stamps)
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

    def holds_a_conversion(self) -> bool:
        record = self.peek([])
        return record is not None and Path(record.path).parent == self._folder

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
        path = self._file_of(drafted)
        _publish(Path(drafted.path), path)
        return msgspec.structs.replace(drafted, path=str(path), served=stamp([path]))

    def _file_of(self, record: Record) -> Path:
        return self._folder / f"{record.digest.removeprefix('sha256:')[:16]}.gguf"

    def _recover(self, sources: Stamps) -> Record | None:
        """In a cache that was moved or copied, a conversion has other stamps but is still good."""
        try:
            record = msgspec.json.decode(self._record.read_bytes(), type=Record)
            if (record.version, record.sources) != (_VERSION, sources):
                return None
            path = self._file_of(record)
            served = stamp([path])
            digest = f"sha256:{sha256_of(path)}"
        except (OSError, InputError, msgspec.DecodeError):
            return None
        moved = msgspec.structs.replace(record, path=str(path), served=served)
        return moved if digest == record.digest else None

    def _read(self, sources: Stamps) -> Record | None:
        record = _read_record(self._record)
        return record if record and record.sources == sources else None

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
