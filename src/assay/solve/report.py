"""How a run of a job ended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from assay.core.errors import Cause, ExitCode, ended_by
from assay.solve.checkpoint import ModelUse, Tally
from assay.solve.task import State

Status = Literal["complete", "paused", "stuck", "error"]


class Unsolved(Struct, frozen=True):
    step: str
    tries: int
    reason: str
    cause: Cause | None = None  # None if the verifier said no.


@dataclass(frozen=True, kw_only=True)
class Report:
    status: Status
    detail: str = ""  # Why it paused, or what went wrong.
    cause: Cause | None = None  # Of the status `error`.
    folder: Path
    strategy: str
    total: Tally  # Over every run of the job.
    this_run: Tally
    models: list[ModelUse]
    state: State = field(default_factory=dict)  # What was accepted, whatever the status.
    result: Any = None  # `Task.result`, once the job is complete.
    pending: int = 0
    stuck: tuple[Unsolved, ...] = ()
    # For each step that was tried: whether its first proposal was accepted.
    first_tries: Mapping[str, bool] = field(default_factory=dict)
    right_by_chance: float | None = None  # The first tries that guessing would get right.

    @property
    def exit_code(self) -> ExitCode:
        if self.status == "error":
            return ended_by(self.cause, had_begun=bool(self.this_run.calls))
        codes = {"complete": ExitCode.PASSED, "paused": ExitCode.PAUSED, "stuck": ExitCode.FAILED}
        return codes[self.status]

    def document(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "status": self.status,
            "detail": self.detail,
            "cause": self.cause,
            "strategy": self.strategy,
            "verified": self.strategy != "monolith",
            "dir": self.folder,
            **structs.asdict(self.total),
            "accepted": len(self.state),  # Less any that a resume found wanting.
            "pending": self.pending,
            "stuck": self.stuck,
            "first_try": {
                "right": sum(self.first_tries.values()),
                "of": len(self.first_tries),
                "by_chance": self.right_by_chance and round(self.right_by_chance, 2),
            },
            "this_run": self.this_run,
            "models": self.models,
        }
