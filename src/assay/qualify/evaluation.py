"""What every evaluation is: trials, which become a suite's cases, and metrics over them all."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Literal, Self, TypeVar

from assay.evals.results.metrics import Metric
from assay.evals.results.run import RunResult
from assay.runtime.session import Session

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Finding:
    outcome: Literal["pass", "fail", "skip"]  # A skip had nothing to be tried on.
    reason: str  # One line on what was found.
    score: float | None = None
    shown: str = ""  # What was looked at, for `assay show` and the report page.

    @classmethod
    def of(cls, passed: bool, reason: str, score: float | None = None, shown: str = "") -> Self:
        return cls("pass" if passed else "fail", reason, score, shown)

    @classmethod
    def of_gate(cls, metric: Metric, shown: str = "") -> Self:
        """A metric over nothing fails."""
        return cls.of(metric.reaches_bar, metric.shown, metric.value, shown)


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One case. Trials run one at a time: first those of no model, then each model's, in order."""

    id: str
    expected: str  # What would pass, in words that follow "expected".
    # Its session's calls join the case's trace and tape. A CallError makes the case an error.
    measure: Callable[[Session], Awaitable[Finding]]
    model: str | None = None  # If it cannot be reached, the case skips unmeasured.
    basis: object = None  # What else the result rests on, so that a trend shows a change of it.
    tags: tuple[str, ...] = ()


class Evaluation:
    """Subclass it. Refuse bad input in `__init__` or `trials`, before anything is called."""

    name: ClassVar[str]

    def __init__(self) -> None:
        self.cleanup = ExitStack()  # Closed when the run ends.
        self._started: dict[Hashable, asyncio.Future[Any]] = {}

    def trials(self) -> list[Trial]:
        raise NotImplementedError

    def metrics(self) -> list[Metric]:
        """Called after the trials, of which any may have been skipped or have met an error."""
        raise NotImplementedError

    def details(self) -> dict[str, Any]:
        """More keys for `--json`."""
        return {}

    def conclude(self, result: RunResult, say: Callable[[str], None]) -> None:
        """Act on the finished run."""

    def scratch(self) -> Path:
        """A new folder that lasts as long as the run."""
        return Path(self.cleanup.enter_context(TemporaryDirectory(prefix="assay-eval-")))

    async def once(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        """Work that several trials rest on. The first does it; all get its result or its error."""
        if (shared := self._started.get(key)) is None:
            shared = self._started[key] = asyncio.ensure_future(work())
        outcome: T = await shared
        return outcome
