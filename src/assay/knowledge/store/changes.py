"""Whether a folder may have changed, without a look at each file. Only Linux can tell.

The kernel queues its notice before the writer's call returns, so an edit is seen at once. It
knows nothing of what another machine writes to a shared disk, so its silence is trusted briefly.
"""

import ctypes
import os
import select
import sys
import time
import weakref
from pathlib import Path

_TRUSTED_SECONDS = 60
_ANY_CHANGE = 0xFCE  # inotify's modify, attrib, close-write, move, create and delete events.


class FolderWatch:
    def __init__(self, folder: Path) -> None:
        self._folder, self._until = folder, 0.0
        if sys.platform != "linux":
            return
        libc = ctypes.CDLL(None)
        if (queue := libc.inotify_init1(os.O_CLOEXEC)) < 0:
            return
        weakref.finalize(self, os.close, queue)
        self._queue, self._status = queue, folder.stat()
        waiting = [os.fsencode(folder)]
        while waiting:
            if libc.inotify_add_watch(queue, current := waiting.pop(), _ANY_CHANGE) < 0:
                return
            with os.scandir(current) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(b".")]
            if any(entry.is_symlink() for entry in entries):  # What it leads to is not watched.
                return
            waiting += [entry.path for entry in entries if entry.is_dir()]
        self._until = time.monotonic() + _TRUSTED_SECONDS

    def _has_notices(self) -> bool:
        notices = select.poll()
        notices.register(self._queue, select.POLLIN)
        return bool(notices.poll(0))

    def is_quiet(self) -> bool:
        return (
            time.monotonic() < self._until
            and not self._has_notices()
            and self._folder.is_dir()
            and os.path.samestat(self._status, self._folder.stat())
        )
