"""`assay.lock`: which weights have earned which role. Users commit it, so that CI need not ask."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, structs

from assay.core.config import Config
from assay.core.encoding import digest
from assay.core.errors import AssayError, InputError
from assay.core.files.text import read_text
from assay.core.files.writing import write_json_file
from assay.core.fingerprints import fingerprint

FORMAT = 1
LOCK_NAME = "assay.lock"

_SECONDS_TO_WAIT = 30
_MEND = "Restore it from version control, or delete it and qualify again."


class Qualification(Struct, frozen=True, kw_only=True):
    """The settled outcome of one trial. A refusal is kept too, so that it is not earned again."""

    role: str
    model: str  # For the reader. A qualification follows the identity, whatever it is called.
    identity: str
    version: str  # Of what the role asks of the model, such as its prompt.
    settings: dict[str, Any] = {}  # The model's own, where they can change a reply.
    scope: tuple[str, ...] = ()  # If any, it holds for these alone, as the role names them.
    qualified: bool
    date: date
    summary: str
    evidence: dict[str, Any] = {}  # In a form that the role defines.

    @property
    def fingerprint(self) -> str:
        return trial_fingerprint(self.role, self.identity, self.version, self.settings)

    def overlaps(self, other: "Qualification") -> bool:
        is_shared = self.scope == other.scope or not {*self.scope}.isdisjoint(other.scope)
        return self.fingerprint == other.fingerprint and is_shared


class _Header(Struct):
    assay_lock: int


class _Contents(_Header):
    qualifications: list[Qualification]


def trial_fingerprint(role: str, identity: str, version: str, settings: dict[str, Any]) -> str:
    """Worked out from an entry's own fields, so that a file of any release has it."""
    in_order = msgspec.to_builtins(settings, order="sorted")
    return fingerprint(identity, digest((role, version, in_order)))


def latest(entries: Iterable[Qualification]) -> Qualification | None:
    """A merge can leave two entries for one trial. The later counts, and on one day a refusal."""
    return max(entries, key=lambda entry: (entry.date, not entry.qualified), default=None)


class Lockfile:
    def __init__(self, config: Config) -> None:
        self.path = config.root / LOCK_NAME

    def read(self) -> list[Qualification]:
        if not self.path.exists() or not (text := read_text(self.path)).strip():
            return []
        try:
            if (version := msgspec.json.decode(text, type=_Header).assay_lock) > FORMAT:
                raise InputError(
                    f"{self.path} was written by a newer Assay (format {version}). Upgrade Assay."
                )
            return msgspec.json.decode(text, type=_Contents).qualifications
        except (msgspec.DecodeError, RecursionError) as error:
            problem = "it holds a merge conflict" if "\n<<<<<<< " in f"\n{text}" else error
            raise InputError(f"{self.path} cannot be read: {problem}. {_MEND}") from None

    def put(self, entry: Qualification) -> None:
        """Add `entry`, in place of earlier outcomes of the same trial, as far as it holds."""
        with _alone(self.path):
            entries = []
            for other in self.read():
                if not entry.overlaps(other):
                    entries.append(other)
                elif rest := tuple(sorted({*other.scope} - {*entry.scope})):
                    entries.append(structs.replace(other, scope=rest))
            entries.append(entry)
            entries.sort(key=lambda e: (e.role, e.identity, e.version, e.fingerprint, e.scope))
            write_json_file(self.path.resolve(), _Contents(FORMAT, entries))


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    from filelock import SoftFileLock, Timeout

    # Beside the file, since writers may differ in ASSAY_HOME; soft, so that it leaves nothing.
    marker = path.with_name(f".{path.name}.writing")
    try:
        with SoftFileLock(marker, timeout=_SECONDS_TO_WAIT):
            yield
    except Timeout:
        raise AssayError(
            f"Cannot write {path}: another process is at it. If none is, delete {marker}."
        ) from None
    except OSError as error:
        raise AssayError(f"Cannot write {path}: {error.strerror}.") from None
