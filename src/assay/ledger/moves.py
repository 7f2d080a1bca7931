"""Following a project that was moved or copied, so that its runs stay its own."""

from contextlib import suppress
from os.path import relpath
from pathlib import Path

from msgspec import Struct

from assay.core.config import Config
from assay.core.encoding import to_json_text
from assay.core.fingerprints import Origin
from assay.ledger.database import Ledger
from assay.ledger.facts import Facts
from assay.ledger.integrity import is_writable
from assay.ledger.runs import recent_runs


class _Folders(Struct, frozen=True):
    first: str  # The one that its fingerprints name.
    last: str  # The one that its runs' paths name.


# By the way from the state folder to the project, which a move of both leaves as it was.
_PROJECTS = Facts("project folders", _Folders)


def follow_project(ledger: Ledger, root: Path) -> Origin:
    """Make the paths of the project's runs name `root`, and tell where the project began."""
    key, here = _key(ledger, root), root.resolve()
    known = _PROJECTS.get(ledger, key)
    folders = known or _inferred(ledger, here)
    if is_writable(ledger.path) and not (known and known.last == str(here)):
        with ledger.transaction():
            _move_runs(ledger, Path(folders.last), here)
            _PROJECTS.put(ledger, key, _Folders(folders.first, str(here)))
    return Origin(here, Path(folders.first))


def own_copy(ledger: Ledger, root: Path, path: Path) -> Path:
    """This project's file in place of that of another project which shares the ledger."""
    here = root.resolve()
    others = [other for other in _PROJECTS.all(ledger) if path.is_relative_to(other.last)]
    other = max(others, key=lambda other: other.last, default=None)
    if not other or path.is_relative_to(here) or here.is_relative_to(other.last):
        return path
    if not (own := here / path.relative_to(other.last)).exists():
        return path
    if not any(ran.is_relative_to(here) for ran in _paths_run(ledger)):
        # It has no digests of its own yet, so it can take over those of the original's targets.
        _PROJECTS.put(ledger, _key(ledger, root), _Folders(other.first, str(here)))
    return own


def origin_of(config: Config) -> Origin:
    """It leaves no ledger where there is none."""
    with Ledger(config.state_dir, create=False) as ledger:
        return follow_project(ledger, config.root)


def _key(ledger: Ledger, root: Path) -> str:
    with suppress(ValueError):  # They are on different drives.
        return relpath(root, ledger.folder)
    return str(root)


def _paths_run(ledger: Ledger) -> list[Path]:
    query = "SELECT value FROM runs, json_each(paths) GROUP BY 1 ORDER BY max(number) DESC"
    return [Path(path) for (path,) in ledger.rows(query)]


def _inferred(ledger: Ledger, here: Path) -> _Folders:
    """For a ledger that an earlier Assay wrote, or one that is kept outside the project."""
    paths = _paths_run(ledger)
    if not any(path.is_relative_to(here) for path in paths):
        for path in paths:
            if (was := _root_of(path, here)) and (not was.exists() or _is_copy(ledger, was, here)):
                firsts = {folders.last: folders.first for folders in _PROJECTS.all(ledger)}
                return _Folders(firsts.get(str(was), str(was)), str(was))
    return _Folders(str(here), str(here))


def _is_copy(ledger: Ledger, was: Path, here: Path) -> bool:
    path = ledger.path.resolve()
    return path.is_relative_to(here) and (was / path.relative_to(here)).exists()


def _root_of(path: Path, here: Path) -> Path | None:
    """The highest folder below which `path` lay as something now lies below `here`."""
    found = (up for up in reversed(path.parents) if (here / path.relative_to(up)).exists())
    return next(found, None if path.suffix else path)


def _move_runs(ledger: Ledger, was: Path, now: Path) -> None:
    if was == now:
        return
    with ledger.transaction() as db:
        for run in list(recent_runs(ledger)):
            moved = [
                str(now / path.relative_to(was) if path.is_relative_to(was) else path)
                for path in map(Path, run.paths)
            ]
            db.execute(
                "UPDATE runs SET paths = ? WHERE number = ?", (to_json_text(moved), run.number)
            )
