"""`eval stability`: whether the same input gives the same knowledge."""

from collections.abc import Callable
from typing import Any

from assay.evals.results.metrics import Metric
from assay.evals.results.run import RunResult
from assay.knowledge.store.base import KnowledgeBase
from assay.qualify.evaluation import Evaluation
from assay.qualify.stability.models import ModelGates
from assay.qualify.stability.pages import PageGates
from assay.qualify.stability.panel import Panel
from assay.runtime.trials import Trial


class Stability(Evaluation):
    name = "stability"

    def __init__(self, base: KnowledgeBase, panel: Panel | None, characters: int) -> None:
        """Without a `panel`, no model is called."""
        super().__init__()
        self._base, self._panel = base, panel
        self._models = ModelGates(self, base, panel, characters) if panel else None
        self._pages = PageGates(self, base)

    def trials(self) -> list[Trial]:
        return self._pages.trials() + (self._models.trials() if self._models else [])

    def metrics(self) -> list[Metric]:
        return self._pages.metrics + (self._models.metrics if self._models else [])

    def details(self) -> dict[str, Any]:
        return {
            "base": "own" if self._pages.is_own else "built-in",
            "warnings": self._models.warnings if self._models else [],
            **(self._models.details if self._models else {}),
        }

    def conclude(self, result: RunResult, say: Callable[[str], None]) -> None:
        if not self._pages.is_own:
            say("The knowledge base has no pages, so G1, G2 and G6 ran on the built-in fixtures.")
        for problem in self._base.problems:
            say(f"Not examined: {problem.message}")
        if self._panel and len(self._panel.models) < 2:
            say("G4 was not run. It needs --models A,B, or two models as `local` and `compiler`.")
        for warning in self._models.warnings if self._models else ():
            say(warning)
