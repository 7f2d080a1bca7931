"""Temporary folders that do not outlast a kill for long: the next command removes them."""

import os
import shutil
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from assay.core.files.writing import lock_file

_PREFIX = "assay-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty one, which is locked while this process lives."""
    _remove_abandoned(Path(gettempdir()))
    while True:
        with (
            ExitStack() as held,
            TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as name,
        ):
            if sys.platform != "win32":
                with suppress(FileNotFoundError):
                    lock_file(held.enter_context(_opened(Path(name))), wait=True)
            if Path(name).exists():  # Another process may have swept it up before it was locked.
                yield Path(name).resolve()
                return


def scratch_folder_of(owner: object) -> Path:
    """One that lasts as long as `owner`."""
    stack = ExitStack()
    folder = stack.enter_context(scratch_folder())
    weakref.finalize(owner, stack.close)
    return folder


@cache
def _remove_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*") if sys.platform != "win32" else ():
        with suppress(OSError), _opened(folder) as descriptor:
            if os.fstat(descriptor).st_uid == os.geteuid() and lock_file(descriptor, wait=False):
                shutil.rmtree(folder)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
