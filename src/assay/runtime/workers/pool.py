"""A pool of child processes for users' Python functions."""

import asyncio
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.core.encoding import to_json
from assay.core.processes.child import Child, ChildEnded
from assay.runtime.workers.child import answer_with_files
from assay.runtime.workers.functions import Returned


class Function(Struct, frozen=True):
    file: str
    name: str
    folder: str  # The working directory of a call.
    search_path: tuple[str, ...]
    code_digest: str  # Covers the project's own modules that the file imports.

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.name}"


class Workers:
    def __init__(self, limit: int) -> None:
        self._room = asyncio.Semaphore(limit)
        self._idle: list[Child] = []

    async def call(
        self,
        function: Function,
        arguments: list[Any],
        seconds: float,
        opened: dict[str, bool] | None = None,
    ) -> Returned:
        """The function is given as many of `arguments` as it takes.

        `opened` is filled with the files that it opened, each with whether it wrote that.
        """
        order = to_json((function, arguments))
        async with self._room:
            worker = self._idle.pop() if self._idle else Child()
            try:
                async with asyncio.timeout(seconds):
                    returned, files = await worker.call_async(
                        answer_with_files, order, opened is not None
                    )
            except TimeoutError:
                return Returned(crash=f"it ran for more than {seconds:g} s", timed_out=True)
            except ChildEnded as ended:
                return Returned(crash=str(ended))
            self._idle.append(worker)
        if opened is not None:
            opened |= files
        return returned

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(asyncio.to_thread(worker.finish) for worker in idle))
