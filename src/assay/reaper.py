"""Ending our children's process groups when this process is killed and cannot do it itself."""

import os
import sys
from contextlib import suppress
from functools import cache

# It keeps the last list that it was sent. The system closes the pipe however we end.
_SCRIPT = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'

_groups: set[int] = set()


@cache
def _pipe() -> int:
    reading, writing = os.pipe()
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    actions = [(os.POSIX_SPAWN_DUP2, reading, 0), *quiet]
    os.posix_spawn("/bin/sh", ["sh", "-c", _SCRIPT], {}, file_actions=actions, setpgroup=0)
    os.close(reading)
    return writing


def _send() -> None:
    if sys.platform != "win32":
        # Without the reaper, children still end in every way but a kill.
        with suppress(OSError):
            os.write(_pipe(), " ".join(f"-{group}" for group in tuple(_groups)).encode() + b"\n")


def guard(group: int) -> None:
    _groups.add(group)
    _send()


def release(group: int) -> None:
    _groups.discard(group)
    _send()
