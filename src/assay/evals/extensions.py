"""What higher packages hand in, so that suites need not import them."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from assay.core.errors import likely_meant
from assay.core.files.place import Place
from assay.evals.checks.base import Check
from assay.evals.checks.catalogue import CHECKS
from assay.evals.targets.base import Target

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from assay.evals.suite import Suite
    from assay.runtime.briefing import OpenBriefer
    from assay.runtime.privacy import OpenPrivateFiles


def _python_target() -> type[Target]:
    from assay.evals.targets.python import PythonTarget

    return PythonTarget


def _command_target() -> type[Target]:
    from assay.evals.targets.command import CommandTarget

    return CommandTarget


def _http_target() -> type[Target]:
    from assay.evals.targets.http import HttpTarget

    return HttpTarget


_TARGETS = {"python": _python_target, "command": _command_target, "http": _http_target}


@cache
def _installed_checks() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group="assay.checks")}


def _load_check(entry: "EntryPoint", place: Place) -> type[Check]:
    try:
        kind = entry.load()
    except Exception as error:  # Importing a third party's module can raise anything.
        raise place.error(f"The check {entry.value} cannot be loaded: {error!r}") from None
    if not (isinstance(kind, type) and issubclass(kind, Check) and kind.__struct_config__.tag):
        raise place.error(f"{entry.value} must be a subclass of assay.Check with a `tag`.")
    return kind


class Loader(Struct, frozen=True):
    """Reads another format as a suite."""

    accepts: Callable[[Path], bool]
    load: "Callable[[Path, Path, Extensions], Suite]"  # The path, the project's root, and these.


class Extensions(Struct, frozen=True):
    """Each kind comes as a function, so that it is imported only when a suite uses it."""

    checks: Mapping[str, Callable[[], type[Check]]] = {}
    targets: Mapping[str, Callable[[], type[Target]]] = {}
    loaders: tuple[Loader, ...] = ()
    manifest: "Callable[[], OpenBriefer] | None" = None
    private_files: "OpenPrivateFiles | None" = None

    def check(self, name: str, place: Place) -> type[Check]:
        if name in CHECKS:
            return CHECKS[name]
        if name in self.checks:
            return self.checks[name]()
        if name in (installed := _installed_checks()):
            return _load_check(installed[name], place)
        known = [*CHECKS, *self.checks, *installed]
        raise place.error(f"Unknown check {name!r}. {likely_meant(name, known)}")

    def target(self, written: Mapping[str, object], place: Place) -> type[Target]:
        kinds = {**_TARGETS, **self.targets}
        named = [key for key in written if key in kinds]
        if len(named) != 1:
            raise place.error(f"A target needs exactly one of the keys {', '.join(kinds)}.")
        return kinds[named[0]]()
