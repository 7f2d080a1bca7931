"""Work whose cost an input decides, done in a child process that has limits on time and memory.

A template, a schema or a workbook of a few bytes can ask for hours or terabytes, inside a library
that nothing can interrupt. The child is started on first need and serves every later call.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple, TypeVar, cast

from assay.core.errors import InputError
from assay.core.processes.child import Child, ChildEnded

T = TypeVar("T")


class WorkLimits(NamedTuple):
    seconds: float = 10  # Of processor time, so that a busy machine changes no result.
    megabytes: int = 2048


class PastLimit(InputError):
    """Its message is a clause, which the caller puts after what was being done."""


def within(limits: WorkLimits, function: Callable[..., T], *arguments: object) -> T:
    """`function(*arguments)`, with what it raises. All of these must pickle."""
    try:
        return _helper_for(limits, os.getpid()).call(function, arguments)
    except MemoryError:
        raise PastLimit(
            f"it needs more than the limit of {limits.megabytes:,} MB of memory"
        ) from None


class _Helper:
    def __init__(self, limits: WorkLimits) -> None:
        self._limits = limits
        self._child: Child | None = None
        self._turn = threading.Lock()

    def call(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        with self._turn:
            if not (self._child and self._child.alive):
                self._child = Child(subprocess.DEVNULL)
            try:
                return cast(T, self._child.call(_limited, self._limits, function, arguments))
            except ChildEnded as ended:
                raise _cause_of_death(ended.exit_code, self._limits) from None


@cache
def _helper_for(limits: WorkLimits, process_id: int) -> _Helper:
    """What larger work left behind would count against a lower limit, and a fork needs its own."""
    return _Helper(limits)


def _cause_of_death(exit_code: int, limits: WorkLimits) -> Exception:
    if sys.platform == "win32" or exit_code >= 0:
        return PastLimit(f"the process that was doing it crashed, with code {exit_code}")
    if exit_code == -signal.SIGPROF:
        return PastLimit(f"it takes more than the limit of {limits.seconds:g} s")
    return MemoryError()  # Native code aborts when it is refused memory.


def _hold_to(seconds: float, megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal ends the process.
        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, megabytes * 2**20)):
            with suppress(ValueError, OSError):  # A lower limit holds already, or this is macOS.
                resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _limited(limits: WorkLimits, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    _hold_to(*limits)
    try:
        return function(*arguments)
    finally:
        _hold_to(0, limits.megabytes)
