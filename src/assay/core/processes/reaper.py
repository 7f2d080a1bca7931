"""Ending our children's process groups when this process is killed and cannot do it itself."""

import os
import signal
import sys
from contextlib import suppress
from functools import cache
from itertools import count
from typing import Any, Protocol

# A ticket and a group add the group to its list; the ticket alone takes it off again.
# The system closes the pipe however we end.
_SCRIPT = """
while read -r ticket group; do
  kept=${group:+$ticket:$group}
  for entry in $entries; do [ "${entry%:*}" = "$ticket" ] || kept="$kept $entry"; done
  entries=$kept
done
for entry in $entries; do kill -s KILL -- "-${entry#*:}"; done
"""

_tickets = count()


@cache
def _pipe() -> int:
    # The reading end stays open here too, so that the loss of the reaper harms no writer.
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    actions = [(os.POSIX_SPAWN_DUP2, reading, 0), *quiet]
    with suppress(OSError):  # Without the reaper, children still end in every way but a kill.
        os.posix_spawn("/bin/sh", ["sh", "-c", _SCRIPT], {}, file_actions=actions, setpgroup=0)
    return writing


class _Leader(Protocol):
    @property
    def pid(self) -> int: ...

    def kill(self) -> None: ...


def kill_group(process: _Leader) -> None:
    """End a process that was started with a guard's options, and all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


class Guard:
    """For one child. Start it with `options`, and call `release` once it is ended or has failed."""

    def __init__(self) -> None:
        self._ticket = f"{os.getpid()}.{next(_tickets)}"  # A fork of ours shares the reaper.
        self._pipe = None if sys.platform == "win32" else _pipe()

    @property
    def options(self) -> dict[str, Any]:
        """For `Popen`. The child reports itself, since we may be killed while it is starting."""
        if self._pipe is None:
            return {}
        return {"start_new_session": True, "preexec_fn": lambda: self._send(os.getpid())}

    def release(self) -> None:
        self._send("")

    def _send(self, group: int | str) -> None:
        if self._pipe is not None:
            with suppress(OSError):
                os.write(self._pipe, f"{self._ticket} {group}\n".encode())
