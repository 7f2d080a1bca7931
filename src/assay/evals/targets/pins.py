"""The files that a run's targets were seen to rest on, so that `--resume` notices an edit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from assay.core.errors import InputError
from assay.core.files.stamps import stamp_of
from assay.core.fingerprints import differences, sha256_of
from assay.ledger.facts import Facts
from assay.ledger.records import RunRecord
from assay.runtime.session import Session

Use = Literal["code", "edited code", "data", "written"]

_LARGEST_HASHED = 64 * 2**20
# By run and file: its name and its pin. What a target writes is its own state, and has no pin.
_PINS = Facts("target file", tuple[str, str])


def pin_files(session: Session, files: Mapping[Path, Use]) -> None:
    """Call it after the call that used them. The first pin of a file stands."""
    ledger, root = session.ledger, session.config.root.resolve()
    for path, use in files.items():
        if use == "data" and _is_hidden(path, root):
            continue
        name = path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
        name = name.encode(errors="replace").decode()
        known = _PINS.get(ledger, (session.name, name))
        if known is None or (known[1] and use == "written"):
            pin = {"written": "", "edited code": use}.get(use)
            _PINS.put(ledger, (session.name, name), (name, _pin(path) if pin is None else pin))


def changed_files(session: Session, run: RunRecord) -> str:
    then = {name: pin for name, pin in _PINS.under(session.ledger, run.name) if pin}
    now = {name: pin for name in then if (pin := _pin(session.config.root / name))}
    return differences(then, now)


def _is_hidden(path: Path, root: Path) -> bool:
    """Keys and caches are, and a key must be free to change after the outage that it caused."""
    return any(p.name.startswith(".") for p in (path, *path.parents) if not root.is_relative_to(p))


def _pin(path: Path) -> str:
    if (stamp := stamp_of(path)) is None:
        return ""
    try:
        return sha256_of(path) if stamp[1] <= _LARGEST_HASHED else str(stamp)
    except InputError:  # A program may be run and yet not read.
        return str(stamp)
