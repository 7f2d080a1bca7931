"""Which paths of this machine a sandbox shows, and how."""

import os
import re
import site
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

# Never a whole prefix, which may be the user's home or project.
_PYTHON_PARTS = ("bin", "lib", "lib64", "include", "pyvenv.cfg")
_MOST_HOPS = 40


class Mount(NamedTuple):
    source: Path
    path: Path
    mode: Literal["rw", "ro", "hidden"]


def plan_mounts(
    workspace: Mount, *, read_only: Iterable[Path], hidden: Iterable[Path]
) -> list[Mount]:
    """The mounts, in the order in which to make them: a deeper one covers a shallower one."""
    mounts = {workspace.path: workspace}
    for given in read_only:
        path, source = given.absolute(), Path(os.path.realpath(given))
        if not source.exists():
            continue
        if source.is_relative_to(workspace.path):
            mounts[source] = Mount(source, source, "ro")
        elif not path.is_relative_to(workspace.path):  # A link in the workspace reveals nothing.
            mounts[path] = Mount(source, path, "ro")

    shown = list(mounts.values())
    for given in hidden:
        source = Path(os.path.realpath(given))
        for mount in shown:
            if mount.source in source.parents and source.exists():
                path = mount.path / source.relative_to(mount.source)
                mounts[path] = Mount(source, path, "hidden")

    if workspace.mode == "rw":
        _pin_parents(mounts, workspace.path)
    return sorted(mounts.values(), key=lambda mount: len(mount.path.parts))


def _pin_parents(mounts: dict[Path, Mount], workspace: Path) -> None:
    """A protected path could be replaced by renaming its folder. A mount cannot be renamed."""
    for path in list(mounts):
        for parent in reversed(path.parents):
            if workspace not in parent.parents:
                continue
            if mounts.setdefault(parent, Mount(parent, parent, "rw")).mode != "rw":
                break


def python_paths() -> list[Path]:
    """Where the running Python and its packages are."""
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix}
    prefixes |= {str(link.parent.parent) for link in _links_from(Path(sys.executable))}
    return [
        *(Path(prefix, part) for prefix in sorted(prefixes) for part in _PYTHON_PARTS),
        *([Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []),
        Path(__file__).parents[2],  # pytest loads our plugin, wherever it is installed.
    ]


def find_venv(workspace: Path, project: Path) -> Path | None:
    """The virtual environment in the workspace, or else the active one, or else the project's."""
    active = [Path(named).absolute()] if (named := os.environ.get("VIRTUAL_ENV")) else []
    inside = sorted(path.parent for path in workspace.glob("*/pyvenv.cfg"))
    # A link in the workspace must not choose what of this machine is shown.
    own = [p for p in (workspace / ".venv", *inside) if not p.is_symlink() or p in active]
    above = [project / ".venv"] if project != workspace else []
    is_venv = (p for p in (*own, *active, *above) if (p / "pyvenv.cfg").is_file())
    return next(is_venv, None)


def venv_paths(venv: Path) -> list[Path]:
    """It, and the Python that it was made from. Of what it points at, nothing else is shown."""
    homes = re.findall(r"(?m)^home *= *(/.*\S)", (venv / "pyvenv.cfg").read_text(errors="replace"))
    prefixes = {hop.parent.parent for hop in _links_from(venv / "bin/python")}
    prefixes |= {Path(home).parent for home in homes}
    pythons = sorted(prefix for prefix in prefixes if any(prefix.glob("lib*/python3*/os.py")))
    return [venv, *(prefix / part for prefix in pythons for part in _PYTHON_PARTS)]


def _links_from(program: Path) -> list[Path]:
    """Each hop to the program itself."""
    hops = [program]
    while hops[-1].is_symlink() and len(hops) < _MOST_HOPS:
        hops.append(Path(os.path.normpath(hops[-1].parent / hops[-1].readlink())))
    return hops
