"""Looking into a stored run."""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from assay.api.arguments import Count, Texts, public
from assay.api.results import RunResult
from assay.core.config import load_config
from assay.core.errors import InputError, likely_meant
from assay.core.views.blocks import Block
from assay.core.views.html import as_html
from assay.ledger.database import Ledger
from assay.ledger.queries import cases_of
from assay.ledger.records import CaseRecord, SampleRecord
from assay.ledger.runs import find_run, match_run
from assay.reports.documents import event_row, write_json
from assay.reports.exchange import exchange_view, trace_view
from assay.reports.samples import full_sample_row


class Trace:
    """Each step of a run that has no cases, as `ask` and `agent` leave."""

    def __init__(self, run: RunResult) -> None:
        self.run = run

    def rows(self) -> Iterator[dict[str, object]]:
        return map(event_row, self.run.events())

    def write_json(self, out: TextIO) -> None:
        write_json(out, {"run": self.run.name}, "trace", self.rows())

    def view(self) -> Iterator[Block]:
        yield f"assay {self.run.record.command}, run {self.run.name}"
        yield from trace_view(self.run.events())

    def _repr_html_(self) -> str:
        return as_html(self.view())


class CaseTrace(Trace):
    """A case's samples, each with its exact request, answer, checks and steps."""

    def __init__(
        self, run: RunResult, case: str, model: str | None, prompt: str | None, repeat: int | None
    ) -> None:
        super().__init__(run)
        self._case, self._model, self._prompt, self._repeat = case, model, prompt, repeat

    def samples(self) -> Iterator[tuple[CaseRecord, SampleRecord]]:
        return (
            (case, sample)
            for case, sample in self.run.samples(self._case)
            if self._model in (None, case.model)
            and self._prompt in (None, case.prompt)
            and self._repeat in (None, sample.repeat)
        )

    def rows(self) -> Iterator[dict[str, object]]:
        for case, sample in self.samples():
            steps = [*map(event_row, self.run.events(sample))]
            yield full_sample_row(self.run.name, case, sample) | {"trace": steps}

    def write_json(self, out: TextIO) -> None:
        write_json(out, {"run": self.run.name}, "samples", self.rows())

    def view(self) -> Iterator[Block]:
        for case, sample in self.samples():
            yield from exchange_view(case, sample)
            yield from trace_view(self.run.events(sample))
            yield ""


@public
def show(
    run: str | RunResult | None = None,
    case: str | None = None,
    *,
    model: str | None = None,
    prompt: str | None = None,
    repeat: Count | None = None,
    by: Texts | None = None,
) -> RunResult | Trace:
    """A run of suites, or else the trace of a case or of a run that has none.

    A case that is named alone is looked for in the latest run.
    """
    if not isinstance(run, RunResult):
        run, case = _find(run, case)
    if by and (case is not None or not run.record.suites):
        raise InputError("--by goes with a whole run of suites.")
    if case is None:
        return run.by(by) if run.record.suites or run.record.command == "run" else Trace(run)
    with run.ledger() as ledger:
        if not list(cases_of(ledger, run.number, case)):
            ids = (each.id for each in islice(cases_of(ledger, run.number), 1000))
            raise InputError(f"The run {run.name} has no case {case!r}. {likely_meant(case, ids)}")
    trace = CaseTrace(run, case, model, prompt, repeat)
    if not any(trace.samples()):
        raise InputError(f"No sample of {case!r} in the run {run.name} fits these flags.")
    return trace


def _find(name: str | None, case: str | None) -> tuple[RunResult, str | None]:
    with Ledger(load_config().state_dir, create=False) as ledger:
        if case is None and name and not match_run(ledger, name):
            name, case = None, name
        return RunResult(ledger.folder, find_run(ledger, name, of_suites=case is not None)), case
