"""Which files a function opens in a worker, modules and data alike."""

import os
import sys
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from assay.core.files.stamps import Stamp, stamp_of

_STANDARD_LIBRARY, _ASSAY = Path(os.__file__).parent, Path(__file__).parents[2]
_NOT_THE_USERS = ("/proc/", "/sys/", "/dev/", f"{_STANDARD_LIBRARY}{os.sep}", f"{_ASSAY}{os.sep}")


class OpenedFiles:
    def __init__(self) -> None:
        self._before: dict[str, Stamp | None] = {}
        self._written: set[str] = set()
        sys.addaudithook(self._hear)

    def take(self) -> dict[str, bool]:
        """Those opened since the last time, each with whether the function also wrote it."""
        before, self._before = self._before, {}
        written, self._written = self._written, set()
        return {
            path: path in written or stamp != now
            for path, stamp in list(before.items())
            if (now := stamp_of(path)) is not None
        }

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], is_written=bool(arguments[2] & (os.O_WRONLY | os.O_CREAT)))
        elif event == "sqlite3.connect":
            self._note(arguments[0])
        elif event == "subprocess.Popen" and isinstance(arguments[1], list):
            for word in arguments[1]:
                self._note(word)

    def _note(self, name: Any, *, is_written: bool = False) -> None:
        # An error here would become the user's: `name` may be a descriptor, or no path at all.
        with suppress(TypeError, ValueError, OSError):
            path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
            if path.startswith(_NOT_THE_USERS) or f"-packages{os.sep}" in path:
                return
            if "__pycache__" in path:
                path = source_from_cache(path)
            self._before.setdefault(path, stamp_of(path))
            if is_written:
                self._written.add(path)
