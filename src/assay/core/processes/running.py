"""Running a command within limits, and leaving none of its processes behind."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from assay.core.processes.reaper import Guard

MAX_OUTPUT_BYTES = 32 * 2**20

_guards: dict[Process, Guard] = {}


class Finished(NamedTuple):
    exit_code: int
    stdout: bytes
    stderr: bytes
    stopped_for: Literal["time", "output"] | None

    @property
    def complaint(self) -> str:
        """The end of standard error, where a program says what went wrong, on one line."""
        return " ".join(self.stderr.decode(errors="replace").split())[-400:]


def _kill_group(process: Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


async def start_group(argv: Sequence[str], **options: Any) -> Process:
    """Start a process with piped input and output, in a group that does not outlive this one."""
    guard = Guard()
    try:
        process = await asyncio.create_subprocess_exec(
            argv[0], *argv[1:], stdin=PIPE, stdout=PIPE, **guard.options, **options
        )
    except BaseException:
        guard.release()
        raise
    _guards[process] = guard
    return process


async def end_group(process: Process) -> None:
    """End a process from `start_group`, with all that it started."""
    _kill_group(process)
    if guard := _guards.pop(process, None):
        guard.release()
    # A descendant that left the group can hold the pipes open, and asyncio has no public way
    # to stop waiting for them.
    process._transport.close()  # type: ignore[attr-defined]
    await process.wait()


async def run_command(
    argv: Sequence[str],
    *,
    seconds: float,
    stdin: bytes = b"",
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    max_output: int = MAX_OUTPUT_BYTES,
) -> Finished:
    """No shell is involved. Raises OSError if the command cannot be started."""
    process = await start_group(argv, stderr=PIPE, cwd=cwd, env=env)
    assert process.stdin and process.stdout and process.stderr
    stdout, stderr = bytearray(), bytearray()
    stopped_for: Literal["time", "output"] | None = None

    async def collect(stream: asyncio.StreamReader, collected: bytearray) -> None:
        nonlocal stopped_for
        while piece := await stream.read(2**16):
            collected += piece[: max_output - len(collected) + 1]
            if len(collected) > max_output:
                del collected[max_output:]
                stopped_for = "output"
                _kill_group(process)

    try:
        process.stdin.write(stdin)
        process.stdin.close()
        async with asyncio.timeout(seconds):
            await asyncio.gather(collect(process.stdout, stdout), collect(process.stderr, stderr))
            await process.wait()
    except TimeoutError:
        stopped_for = "time"
    finally:
        await end_group(process)
    return Finished(process.returncode or 0, bytes(stdout), bytes(stderr), stopped_for)
