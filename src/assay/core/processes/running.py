"""Running a command within limits, and leaving none of its processes behind."""

import asyncio
from asyncio.subprocess import PIPE
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from assay.core.processes.reaper import Guard, kill_group

MAX_OUTPUT_BYTES = 32 * 2**20


class Finished(NamedTuple):
    exit_code: int
    stdout: bytes
    stderr: bytes
    stopped_for: Literal["time", "output"] | None

    @property
    def complaint(self) -> str:
        """The end of standard error, where a program says what went wrong, on one line."""
        return " ".join(self.stderr.decode(errors="replace").split())[-400:]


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
    guard = Guard()
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=cwd, env=env, **guard.options
        )
    except BaseException:
        guard.release()
        raise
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
                kill_group(process)

    try:
        process.stdin.write(stdin)
        process.stdin.close()
        async with asyncio.timeout(seconds):
            await asyncio.gather(collect(process.stdout, stdout), collect(process.stderr, stderr))
            await process.wait()
    except TimeoutError:
        stopped_for = "time"
    finally:
        kill_group(process)
        guard.release()
        # A descendant that left the group can hold the pipes open, and asyncio has no public way
        # to stop waiting for them.
        process._transport.close()  # type: ignore[attr-defined]
        await process.wait()
    return Finished(process.returncode or 0, bytes(stdout), bytes(stderr), stopped_for)
