"""What every evaluation is, and running one with a suite's ledger, reports and tapes."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

from assay.core.files.writing import append_lines
from assay.core.pages.folder import LOG_NAME
from assay.core.views.blocks import Block, Heading, Items, Verbatim
from assay.core.views.markdown import as_markdown
from assay.evals.results.metrics import METRICS, Metric
from assay.evals.results.run import StoredRun
from assay.evals.tapes.recording import open_tapes, save_recordings
from assay.knowledge.store.base import KnowledgeBase
from assay.ledger.records import SuiteRules
from assay.ledger.runs import finish_run, new_run
from assay.reports.documents import timestamp
from assay.reports.metrics import metric_table
from assay.reports.wording import VERDICTS, counts_in_words
from assay.runtime.session import Session, Setup
from assay.runtime.trials import Measurement, Trial, run_trials

T = TypeVar("T")


def measured_gate(metric: Metric, shown: str = "") -> Measurement:
    """A metric over nothing fails."""
    return Measurement.of(metric.reaches_bar, metric.shown, metric.value, shown)


class KnowledgeEval:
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

    def conclude(self, result: StoredRun, say: Callable[[str], None]) -> None:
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


async def evaluate(
    evaluation: KnowledgeEval, setup: Setup, allow_offline: bool = False
) -> StoredRun:
    suites = [SuiteRules(name=f"eval-{evaluation.name}", path="", tape=setup.tape_mode)]
    result = StoredRun(setup.config.state_dir, new_run(f"eval {evaluation.name}"))
    with evaluation.cleanup:
        trials = evaluation.trials()
        async with Session(setup) as session:
            for model in filter(None, (trial.model for trial in trials)):
                session.models.get(model)  # A bad reference leaves no run behind.
            open_tapes(session, suites)
            with session.running(result.record):
                setup.observer.began(result.name)
                # One at a time, as they build on each other. `-j` is for the calls within one.
                await run_trials(session, suites, trials)
                METRICS.put(session.ledger, result.name, evaluation.metrics())
                save_recordings(session, result)
                result.record.counts = result.counts
                finish_run(session.ledger, result.record, result.summary.exit_code(allow_offline))
        evaluation.conclude(result, setup.observer.notice)
    return result


def append_entry(base: KnowledgeBase, result: StoredRun, command: str) -> None:
    """To the knowledge base's log. It is for people to read: no gate ever does."""
    record = result.record
    counts = counts_in_words(result.counts)
    blocks: list[Block] = [
        Heading(f"{timestamp(record.started)} {record.command}: {VERDICTS[result.exit_code][1]}"),
        f"Run {record.name} of Assay {record.assay_version}. Cases: {counts or 'none'}.",
        Items([f"Model {name}, {model.identity}." for name, model in record.models.items()]),
        metric_table(result.metrics),
        "To reproduce it:",
        Verbatim(command, "sh"),
    ]
    base.folder.mkdir(parents=True, exist_ok=True)
    append_lines(base.folder / LOG_NAME, "\n" + as_markdown(blocks))
