"""Another Python process, in which Assay calls functions that may print, crash or hang."""

import os
import socket
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar, cast

from assay.core.processes import protocol
from assay.core.processes.reaper import Guard, kill_group

T = TypeVar("T")

# A notebook may have put Assay on its path by hand. Added last, those folders shadow nothing.
_START = (
    "import sys; _, descriptor, *folders = sys.argv; del sys.argv[1:]; "
    "sys.path += [folder for folder in folders if folder not in sys.path]; "
    f"from {protocol.__name__} import serve; serve(int(descriptor))"
)
_SECONDS_TO_EXIT = 2


class ChildEnded(Exception):
    """The process ended without answering."""

    def __init__(self, exit_code: int) -> None:
        super().__init__(f"its process ended with code {exit_code}")
        self.exit_code = exit_code


class Child:
    """It serves one call at a time. Neither it nor what it starts outlives this process."""

    def __init__(
        self, log: IO[Any] | int | None = None, environment: Mapping[str, str] | None = None
    ) -> None:
        """All that it prints goes to `log`, or else to our standard error."""
        if log is None:
            log = sys.__stderr__ or subprocess.DEVNULL
        guard = Guard()
        self._channel, theirs = socket.socketpair()
        with theirs:
            try:
                # Not asyncio's subprocess, which is bound to one event loop.
                self._process = subprocess.Popen(
                    # -P keeps a user's `yaml.py` from being imported.
                    [sys.executable, "-P", "-c", _START, str(theirs.fileno()), *_search_path()],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | dict(environment or {}),
                    **_handing_over(theirs),
                    **guard.options,
                )
            except BaseException:
                self._channel.close()
                guard.release()
                raise
        self._end = weakref.finalize(self, _end, self._process, self._channel, guard, os.getpid())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)` there, with what it raises. All of these must pickle."""
        request = protocol.framed((function, arguments))
        with self._exchanging():
            self._channel.setblocking(True)
            self._channel.sendall(request)
            received = protocol.receive(self._channel)
        return cast(T, _result(received))

    async def call_async(self, function: Callable[..., T], *arguments: object) -> T:
        import asyncio

        request, received = protocol.framed((function, arguments)), bytearray()
        loop = asyncio.get_running_loop()
        with self._exchanging():
            self._channel.setblocking(False)
            await loop.sock_sendall(self._channel, request)
            while not protocol.is_whole(received):
                received += protocol.expect(await loop.sock_recv(self._channel, 2**16))
        return cast(T, _result(received))

    @contextmanager
    def _exchanging(self) -> Iterator[None]:
        try:
            yield
        except ConnectionError:
            self.finish()
            raise ChildEnded(self._process.returncode) from None
        except BaseException:  # After Ctrl-C or a timeout, its answer would be taken for the next.
            self.kill()
            raise

    def finish(self) -> None:
        """End it, after a moment in which it can close its files."""
        try:
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_WR)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_EXIT)
        finally:
            self.kill()

    def kill(self) -> None:
        """End it at once, with all that it started. A second time does nothing."""
        self._end()


async def call_apart(function: Callable[..., T], *arguments: object) -> T:
    """One call in a child of its own, whose output is dropped."""
    child = Child(subprocess.DEVNULL)
    try:
        return await child.call_async(function, *arguments)
    finally:
        child.kill()


def _search_path() -> list[str]:
    return [str(folder) for folder in sys.path if folder]


def _handing_over(channel: socket.socket) -> dict[str, Any]:
    """The options of `Popen` that let this child, and no other, inherit `channel`."""
    windows: Any = subprocess
    if not hasattr(windows, "STARTUPINFO"):
        return {"pass_fds": [channel.fileno()]}
    channel.set_inheritable(True)
    return {
        "startupinfo": windows.STARTUPINFO(lpAttributeList={"handle_list": [channel.fileno()]}),
        "creationflags": windows.CREATE_NEW_PROCESS_GROUP,  # Ctrl-C is for the parent to act on.
    }


def _result(received: bytearray) -> object:
    succeeded, result = protocol.unframed(received)
    if not succeeded:
        raise result
    return result


def _end(
    process: "subprocess.Popen[bytes]", channel: socket.socket, guard: Guard, parent: int
) -> None:
    if os.getpid() == parent:  # A fork of ours must leave it to us.
        kill_group(process)
        guard.release()
        process.wait()
    channel.close()
