"""The tool that runs a program, in the sandbox or not at all."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from assay.agent.tools.base import Denied
from assay.agent.tools.reading import MAX_RESULT
from assay.agent.tools.scratch import ScratchCopy, scratch_copy
from assay.agent.tools.survey import MAX_ENTRIES, Survey
from assay.agent.tools.workspace import Workspace
from assay.core.processes.running import Finished
from assay.runtime.sandbox.base import Limits, Sandbox

SECONDS = 120
_SECONDS_TO_DIE = 0.2


@dataclass
class Command:
    """One run. Its lists are filled in even when it is cancelled."""

    argv: list[str]
    workspace: Workspace
    sandbox: Sandbox
    writable: bool
    seconds: float = SECONDS
    finished: Finished | None = None
    changed: set[str] = field(default_factory=set)
    intrusions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if any("\0" in word for word in self.argv):
            raise Denied("an argument holds a null character")
        self.before = Survey(self.workspace, MAX_ENTRIES)

    @property
    def exit_code(self) -> int | None:
        """None unless it ran to its end."""
        finished = self.finished
        return finished.exit_code if finished and not finished.stopped_for else None

    async def run(self) -> None:
        try:
            await self._start(self.before.read_only() if self.writable else ())
        finally:
            if self.writable:
                self._tidy_up()

    @asynccontextmanager
    async def on_a_copy(self) -> AsyncIterator[ScratchCopy]:
        """Run it, leaving the workspace itself alone."""
        with scratch_copy(self.workspace, self.before) as copy:
            await self._start(copy.read_only, copy.folder)
            yield copy

    async def _start(self, read_only: Sequence[Path], copy: Path | None = None) -> None:
        try:
            self.finished = await self.sandbox.run(
                self.argv,
                workspace=self.workspace.root,
                writable=self.writable,
                read_only=read_only,
                hidden=self.before.hidden(),
                copy=copy,
                venv=self.workspace.venv,
                limits=Limits(seconds=self.seconds),
            )
        finally:
            if self.writable and self.exit_code is None:
                time.sleep(_SECONDS_TO_DIE)  # The kill is sent, but may not have landed.

    def _tidy_up(self) -> None:
        self.workspace.regain_access()
        after = Survey(self.workspace)
        self.intrusions = after.undo_intrusions(self.before)
        self.changed = (Survey(self.workspace) if self.intrusions else after).changed_since(
            self.before
        )

    def report(self) -> str:
        finished = self.finished
        assert finished
        ending = {
            None: f"Exit code {finished.exit_code}.",
            "time": f"Stopped after {self.seconds:g} seconds.",
            "output": "Stopped for printing too much.",
        }[finished.stopped_for]
        if finished.exit_code and not self.writable:
            ending += " The files were read-only, as `write` has not been granted."
        if self.intrusions:
            ending += f" Denied and undone, being protected: {', '.join(self.intrusions[:10])}."
        streams = (finished.stdout, finished.stderr)
        output = "\n".join(stream.decode(errors="replace").rstrip() for stream in streams if stream)
        # Without the folder's own path, a tape of this fits another copy of the workspace.
        output = output.replace(str(self.workspace.root), ".")
        if (excess := len(output) - MAX_RESULT) > 0:
            half = MAX_RESULT // 2
            output = f"{output[:half]}\n({excess:,} characters are left out.)\n{output[-half:]}"
        return f"{ending}\n{output}".strip()
