"""What higher packages hand in, so that suites need not import them."""

from collections.abc import Callable, Mapping

from msgspec import Struct

from assay.errors import likely_meant
from assay.files.place import Place
from assay.suites.checks.base import Check
from assay.suites.checks.catalogue import CHECKS
from assay.suites.targets.base import Target


def _python_target() -> type[Target]:
    from assay.suites.targets.python import PythonTarget

    return PythonTarget


def _command_target() -> type[Target]:
    from assay.suites.targets.command import CommandTarget

    return CommandTarget


def _http_target() -> type[Target]:
    from assay.suites.targets.http import HttpTarget

    return HttpTarget


_TARGETS = {"python": _python_target, "command": _command_target, "http": _http_target}


class Extensions(Struct, frozen=True):
    """Each kind comes as a function, so that it is imported only when a suite uses it."""

    checks: Mapping[str, Callable[[], type[Check]]] = {}
    targets: Mapping[str, Callable[[], type[Target]]] = {}

    def check(self, name: str, place: Place) -> type[Check]:
        if name in CHECKS:
            return CHECKS[name]
        if name in self.checks:
            return self.checks[name]()
        raise place.error(f"Unknown check {name!r}. {likely_meant(name, [*CHECKS, *self.checks])}")

    def target(self, written: Mapping[str, object], place: Place) -> type[Target]:
        kinds = {**_TARGETS, **self.targets}
        named = [key for key in written if key in kinds]
        if len(named) != 1:
            raise place.error(f"A target needs exactly one of the keys {', '.join(kinds)}.")
        return kinds[named[0]]()
