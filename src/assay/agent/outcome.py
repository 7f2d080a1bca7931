"""What became of a run."""

from typing import Literal

from msgspec import Struct

from assay.agent.meter import Phase
from assay.agent.recipes import StepKind
from assay.agent.tools.base import ToolAttempt
from assay.core.errors import Cause
from assay.judge.opinion import Verdict


class StepResult(Struct, kw_only=True):
    step: str
    paradigm: StepKind
    outcome: Literal["done", "failed", "error"] = "error"  # By a critic or the command.
    text: str = ""  # Unless the step is done, a draft that nothing has passed.
    drafts: int = 0
    verdict: Verdict | None = None
    issues: list[str] = []


class StepFailure(Struct, frozen=True, kw_only=True):
    node: str
    step: str
    paradigm: StepKind
    action: str
    cause: Cause
    reason: str
    limit: str | None = None  # The bound that was reached, if that is what happened.

    def __str__(self) -> str:
        where = f"node={self.node} step={self.step} paradigm={self.paradigm} action={self.action}"
        why = self.reason if self.limit else f"{self.cause}: {self.reason}"
        return f"Step failed ({where}): {' '.join(why.split())}"


class AgentOutcome(Struct, kw_only=True):
    recipe: str
    outcome: Literal["done", "failed", "error"] = "error"
    answer: str | None = None
    verdict: Verdict | None = None  # The critic's, on this very answer.
    issues: list[str] = []
    verification: Literal["passed", "failed", "unverified"] = "unverified"
    shortfall: str | None = None  # Why an answer is no success, whatever it says.
    patch: str | None = None  # The file with the best attempt, if the work was taken back.
    cause: Cause | None = None
    steps: list[StepResult] = []
    failures: list[StepFailure] = []
    attempts: list[ToolAttempt] = []
    files_changed: list[str] = []
    phases: list[Phase] = []
