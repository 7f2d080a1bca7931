"""The first process inside a sandbox: it starts the command and holds it to its limits.

Its text is passed to `python -c`, perhaps in a container, so it uses the standard library alone.
The kernel's own limits are per process, and it exempts root from the one on processes. So the
totals are also measured here. When this process ends, the kernel ends all the others.
"""

import ctypes
import os
import resource
import signal
import sys
import time

LOOK_EVERY = 0.005
STOPPED, NOT_FOUND = 137, 127
PR_SET_DUMPABLE = 4
EVERY_USER = "4294967295"


def cap(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def kernel_counts_us_apart() -> bool:
    """Otherwise its limit on processes would count all that the user runs outside, too."""
    with open("/proc/self/uid_map") as file:  # noqa: PTH123
        has_own_users = file.read().split()[-1:] != [EVERY_USER]
    major, minor = os.uname().release.replace("-", ".").split(".")[:2]
    return has_own_users and (int(major), int(minor)) >= (5, 14)


def become(argv: "list[str]", memory: int, processes: int, file_bytes: int) -> None:
    cap(resource.RLIMIT_DATA, memory)
    if kernel_counts_us_apart():
        cap(resource.RLIMIT_NPROC, processes + 1)  # The supervisor counts.
    cap(resource.RLIMIT_FSIZE, file_bytes)
    cap(resource.RLIMIT_CORE, 0)
    cap(resource.RLIMIT_NICE, 0)
    os.nice(5)  # However busy the command is, the supervisor gets its turn.
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except (OSError, ValueError) as error:  # The latter for an empty name.
        reason = getattr(error, "strerror", error)
        print(f"sandbox: cannot run {argv[0]}: {reason}", file=sys.stderr, flush=True)
        os._exit(NOT_FOUND)


def usage() -> "tuple[int, int]":
    """How many threads the other processes have, and how many bytes they keep in memory."""
    threads = pages = 0
    for name in os.listdir("/proc"):  # noqa: PTH208
        if name.isdigit() and int(name) != os.getpid():
            try:
                with open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
                    fields = file.read().rpartition(b")")[2].split()
                threads += int(fields[17])
                pages += int(fields[21])
            except (OSError, IndexError):
                continue  # It has just ended.
    return threads, pages * resource.getpagesize()


def supervise(child: int, seconds: float, memory: int, processes: int) -> int:
    deadline = time.monotonic() + seconds
    while True:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == child:
            return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
        threads, resident = usage()
        if threads > processes:
            return stop(f"more than {processes} processes and threads")
        if resident > memory:
            return stop(f"more than {memory // 2**20} MiB of memory")
        if time.monotonic() > deadline:
            return stop("too much time")
        if not ended:
            time.sleep(LOOK_EVERY)


def stop(excess: str) -> int:
    # The command may have filled the pipe, and waiting for it would let the command run on.
    os.set_blocking(2, False)
    try:
        os.write(2, f"\nsandbox: stopped for using {excess}\n".encode())
    finally:
        os._exit(STOPPED)


def main() -> None:
    seconds = float(sys.argv[1])
    memory, processes, file_bytes = map(int, sys.argv[2:5])
    # The command can neither trace this process nor, with no handler left, signal it.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if child := os.fork():
        os._exit(supervise(child, seconds, memory, processes))
    os.chdir(sys.argv[5])
    become(sys.argv[6:], memory, processes, file_bytes)


if __name__ == "__main__":
    main()
