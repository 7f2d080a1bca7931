"""Writing a stored run to a file. Only an earlier output is ever replaced."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from assay.api.arguments import PathLike, Texts, errors_explained, public
from assay.api.notebook import observer_or_default
from assay.core.encoding import to_json_text
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.views.markdown import as_markdown
from assay.evals.results.run import StoredRun, load_run, load_suite_run
from assay.reports import samples
from assay.reports.documents import write_run
from assay.reports.history import history_of
from assay.reports.html.page import save_page
from assay.reports.junit import write_junit
from assay.reports.outputs import open_output
from assay.reports.run import report_view
from assay.solve.checkpoint import has_job
from assay.solve.extract.stored import StoredExtraction

ReportFormat = Literal["html", "markdown", "junit"]

_SUFFIXES = {"html": ".html", "markdown": ".md", "junit": ".xml"}
_WRITERS = {
    "jsonl": samples.write_samples_jsonl,
    "json": samples.write_samples_json,
    "csv": samples.write_samples_csv,
}


@dataclass(frozen=True)
class RunReport:
    """A run or an extraction, ready to be written in one format."""

    subject: StoredRun | StoredExtraction
    format: ReportFormat

    def write(self, path: PathLike | None = None) -> Path:
        """By default to reports/ in the state folder, or to the extraction's own folder."""
        subject = self.subject
        if isinstance(subject, StoredExtraction):
            usual = subject.folder / "report.html"
        else:
            usual = subject.state_dir / "reports" / f"{subject.name}{_SUFFIXES[self.format]}"
        out = Path(path or usual)
        with errors_explained(()):
            if self.format == "html":
                save_page(out, subject)
            else:
                with open_output(out) as file:
                    self.print(file)
        return out

    def print(self, out: TextIO) -> None:
        """Markdown or JUnit, to a file that is open."""
        if self.format == "html" or not isinstance(self.subject, StoredRun):
            raise InputError("A page is only written to a path.")
        if self.format == "junit":
            write_junit(out, self.subject)
        else:
            out.write(as_markdown(report_view(self.subject)))

    def write_json(self, out: TextIO, written_to: Path) -> None:
        """What the report rests on."""
        if isinstance(run := self.subject, StoredRun):
            write_run(out, run, {"report": written_to, "history": history_of(run)})
        else:
            out.write(to_json_text({"report": written_to}) + "\n")


@public
def report(
    run: str | StoredRun | Path | None = None,
    *,
    format: ReportFormat = "html",
    by: Texts | None = None,
) -> RunReport:
    """The report of a run, by default the latest, or of the extraction in a folder."""
    if isinstance(run, Path) or (isinstance(run, str) and run and has_job(Path(run))):
        if format != "html" or by:
            raise InputError("An extraction is reported only as a page, and has no slices.")
        return RunReport(StoredExtraction(Path(run)), format)
    result = run if isinstance(run, StoredRun) else load_suite_run(run)
    return RunReport(result.by(by) if by else result, format)


@public
def write_report(
    path: PathLike | None = None,
    run: str | StoredRun | Path | None = None,
    *,
    format: ReportFormat = "html",
    by: Texts | None = None,
) -> Path:
    """Write a `report` to `path`, or else to reports/ in the state folder or the extraction's."""
    return report(run, format=format, by=by).write(path)


@public
def export(
    out: PathLike | TextIO,
    run: str | StoredRun | None = None,
    *,
    format: Literal["jsonl", "json", "csv", "cases"] | None = None,
    observer: Observer | None = None,
) -> None:
    """Write a row for each sample of a run. The format is by default the suffix's, or JSONL.

    `cases` is for a run of `assay serve`, by default the latest, or for the path of a JSONL log.
    """
    if format == "cases":
        _export_cases(out, run, observer_or_default(observer))
        return
    result = run if isinstance(run, StoredRun) else load_run(run, of_suites=True)
    if not isinstance(out, str | os.PathLike):
        _WRITERS[format or "jsonl"](out, result)
        return
    write = _WRITERS.get(format or Path(out).suffix[1:].lower(), _WRITERS["jsonl"])
    with open_output(Path(out)) as file:
        if write is _WRITERS["csv"]:
            file.write("\ufeff")  # Without the mark, Excel misreads UTF-8.
        write(file, result)


def _export_cases(out: PathLike | TextIO, run: str | StoredRun | None, observer: Observer) -> None:
    from assay.reports import traffic

    exchanges = traffic.exchanges_of(run, observer.notice)
    if not isinstance(out, str | os.PathLike):
        traffic.write_cases(out, exchanges)
        return
    with open_output(traffic.checked_name(Path(out))) as file:
        traffic.write_cases(file, exchanges)
