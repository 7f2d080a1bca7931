"""The tool that runs a program, in the sandbox or not at all."""

import time
from dataclasses import dataclass, field

from assay.agent.tools.base import Denied
from assay.agent.tools.reading import MAX_RESULT
from assay.agent.tools.survey import MAX_ENTRIES, Survey
from assay.agent.tools.workspace import Workspace
from assay.core.processes.running import Finished
from assay.runtime.sandbox.base import Limits, Sandbox

_LIMITS = Limits(seconds=120)
_SECONDS_TO_DIE = 0.2


@dataclass
class Command:
    """One run. Its lists are filled in even when it is cancelled."""

    argv: list[str]
    workspace: Workspace
    sandbox: Sandbox
    writable: bool
    changed: set[str] = field(default_factory=set)
    intrusions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if any("\0" in word for word in self.argv):
            raise Denied("an argument holds a null character")
        self._before = Survey(self.workspace, MAX_ENTRIES)

    async def run(self) -> str:
        finished = None
        try:
            finished = await self.sandbox.run(
                self.argv,
                workspace=self.workspace.root,
                writable=self.writable,
                read_only=self._before.read_only() if self.writable else (),
                hidden=self._before.hidden(),
                limits=_LIMITS,
            )
        finally:
            if self.writable:
                if finished is None or finished.stopped_for:
                    time.sleep(_SECONDS_TO_DIE)  # The kill is sent, but may not have landed.
                self._tidy_up()
        return self._report(finished)

    def _tidy_up(self) -> None:
        self.workspace.regain_access()
        after = Survey(self.workspace)
        self.intrusions = after.undo_intrusions(self._before)
        self.changed = (Survey(self.workspace) if self.intrusions else after).changed_since(
            self._before
        )

    def _report(self, finished: Finished) -> str:
        ending = {
            None: f"Exit code {finished.exit_code}.",
            "time": f"Stopped after {_LIMITS.seconds:g} seconds.",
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
