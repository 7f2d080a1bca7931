"""What every evaluation is: trials, which become a suite's cases, and metrics over them all."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

from assay.evals.results.metrics import Metric
from assay.evals.results.run import RunResult
from assay.runtime.trials import Measurement, Trial

T = TypeVar("T")


def measured_gate(metric: Metric, shown: str = "") -> Measurement:
    """A metric over nothing fails."""
    return Measurement.of(metric.reaches_bar, metric.shown, metric.value, shown)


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
