"""A pool of child processes for users' Python functions."""

import asyncio
from asyncio.subprocess import Process
from typing import Any

import msgspec

from assay.core.encoding import to_json
from assay.core.processes.interpreter import argv_for
from assay.core.processes.running import MAX_OUTPUT_BYTES, end_group, start_group
from assay.evals.cases.functions import Function

_WORKER = "assay.runtime.workers.child"
_SECONDS_TO_EXIT = 2


class Returned(msgspec.Struct):
    value: Any = None
    assertion: str | None = None
    crash: str | None = None
    timed_out: bool = False


class Workers:
    def __init__(self, limit: int) -> None:
        self._room = asyncio.Semaphore(limit)
        self._idle: list[Process] = []

    async def call(self, function: Function, arguments: list[Any], seconds: float) -> Returned:
        """The function is given as many of `arguments` as it takes."""
        order = to_json({"function": function, "arguments": arguments}) + b"\n"
        async with self._room:
            worker = (
                self._idle.pop()
                if self._idle
                else await start_group(argv_for(_WORKER), limit=MAX_OUTPUT_BYTES)
            )
            line = b""
            try:
                async with asyncio.timeout(seconds):
                    line = await _exchange(worker, order)
            except TimeoutError:
                return Returned(crash=f"it ran for more than {seconds:g} s", timed_out=True)
            except ValueError:
                return Returned(crash="it returned more than 32 MB")
            finally:
                if line:
                    self._idle.append(worker)
                else:
                    await end_group(worker)
        if not line:
            return Returned(crash=f"its process ended with code {worker.returncode}")
        return msgspec.json.decode(line, type=Returned)

    async def close(self) -> None:
        while self._idle:
            worker = self._idle.pop()
            try:
                # An end of input lets the user's code close its files.
                await asyncio.wait_for(worker.communicate(b""), _SECONDS_TO_EXIT)
            except TimeoutError:
                continue
            finally:
                await end_group(worker)


async def _exchange(worker: Process, order: bytes) -> bytes:
    assert worker.stdin and worker.stdout
    worker.stdin.write(order)
    line = await worker.stdout.readline()
    return line if line.endswith(b"\n") else b""
