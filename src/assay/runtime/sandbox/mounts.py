"""Which paths of this machine a sandbox shows, and how."""

import os
import site
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

# Never a whole prefix, which may be the user's home or project.
_PYTHON_PARTS = ("bin", "lib", "lib64", "include", "pyvenv.cfg")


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
    prefixes |= {str(link.parent.parent) for link in _links_to_python()}
    return [
        *(Path(prefix, part) for prefix in sorted(prefixes) for part in _PYTHON_PARTS),
        *([Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []),
        Path(__file__).parents[2],  # pytest loads our plugin, wherever it is installed.
    ]


def _links_to_python() -> list[Path]:
    """Each hop from `sys.executable` to the program itself."""
    hops = [Path(sys.executable)]
    while hops[-1].is_symlink():
        hops.append(Path(os.path.normpath(hops[-1].parent / hops[-1].readlink())))
    return hops
