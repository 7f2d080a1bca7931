"""A pool of child processes for users' Python functions."""

import asyncio
from collections.abc import Mapping
from typing import Any

from assay.core.encoding import to_json
from assay.core.processes.child import Child, ChildEnded
from assay.runtime.workers.child import answer_with_files
from assay.runtime.workers.functions import Returned
from assay.runtime.workers.local import LocalFunction
from assay.runtime.workers.source import Function


class Workers:
    def __init__(
        self, limit: int, *, threads: bool = False, environment: Mapping[str, str] | None = None
    ) -> None:
        """With `threads`, callables of this process run side by side too."""
        self._threads = threads
        self.environment = dict(environment or {})  # What users' programs get, beside our own.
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
        if isinstance(function, LocalFunction):
            return await function.call(arguments, seconds, in_thread=self._threads)
        order = to_json((function, arguments))
        async with self._room:
            worker = self._idle.pop() if self._idle else Child(environment=self.environment)
            try:
                async with asyncio.timeout(seconds):
                    returned, files = await worker.call_async(
                        answer_with_files, order, opened is not None
                    )
            except TimeoutError:
                return Returned.after(seconds)
            except ChildEnded as ended:
                return Returned(crash=str(ended))
            self._idle.append(worker)
        if opened is not None:
            opened |= files
        return returned

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(asyncio.to_thread(worker.finish) for worker in idle))
