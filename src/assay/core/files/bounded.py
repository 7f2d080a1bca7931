"""Work whose cost an input decides, done in a child process that has limits on time and memory.

A template, a schema or a workbook of a few bytes can ask for hours or terabytes, inside a library
that nothing can interrupt. The child is started on first need and serves every later call.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeVar

from assay.core.errors import InputError
from assay.core.processes.interpreter import argv_for
from assay.core.processes.reaper import Guard

T = TypeVar("T")


class Limits(NamedTuple):
    seconds: float = 10  # Of processor time, so that a busy machine changes no result.
    megabytes: int = 2048


class PastLimit(InputError):
    """Its message is a clause, which the caller puts after what was being done."""


def within(limits: Limits, function: Callable[..., T], *arguments: object) -> T:
    """`function(*arguments)`, with what it raises. All of these must pickle."""
    succeeded, result = _child_for(limits, os.getpid()).ask(function, arguments)
    if succeeded:
        value: T = result
        return value
    if isinstance(result, MemoryError):
        raise PastLimit(f"it needs more than the limit of {limits.megabytes:,} MB of memory")
    raise result


class _Child:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._process: subprocess.Popen[bytes] | None = None
        self._guard = Guard()
        self._turn = threading.Lock()
        atexit.register(self._end)

    def ask(self, function: object, arguments: object) -> tuple[bool, Any]:
        request = pickle.dumps((*self._limits, function, arguments))
        with self._turn:
            if self._process and self._process.poll() is not None:
                self._end()
            process = self._process = self._process or _start(self._guard)
            assert process.stdin and process.stdout
            try:
                process.stdin.write(request)
                process.stdin.flush()
                answer: tuple[bool, Any] = pickle.load(process.stdout)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                answer = False, _cause_of_death(process.wait(), self._limits)
                self._end()
            except BaseException:  # After Ctrl-C, its answer would be taken for the next one.
                self._end()
                raise
            return answer

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()
            self._guard.release()


@cache
def _child_for(limits: Limits, process_id: int) -> _Child:
    """What larger work left behind would count against a lower limit, and a fork needs its own."""
    return _Child(limits)


def _start(guard: Guard) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        argv_for(__name__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **guard.options,
    )


def _cause_of_death(exit_code: int, limits: Limits) -> Exception:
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


def _serve(seconds: float, megabytes: int, function: Callable[..., object], arguments: Any) -> None:
    _hold_to(seconds, megabytes)
    try:
        answer = pickle.dumps((True, function(*arguments)))
    except Exception as error:
        answer = pickle.dumps((False, error))
    _hold_to(0, megabytes)
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            _serve(*pickle.load(sys.stdin.buffer))
