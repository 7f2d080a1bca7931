"""Writing a stored run to a file. Only an earlier output is ever replaced."""

import os
from pathlib import Path
from typing import Literal, TextIO

from assay.api.arguments import PathLike, Texts, public
from assay.api.notebook import observer_or_default
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.core.views.markdown import as_markdown
from assay.evals.results.run import StoredRun, load_run, load_suite_run
from assay.reports import samples
from assay.reports.html.page import save_page
from assay.reports.junit import write_junit
from assay.reports.outputs import open_output
from assay.reports.run import report_view
from assay.solve.extract.stored import StoredExtraction

_SUFFIXES = {"html": ".html", "markdown": ".md", "junit": ".xml"}
_WRITERS = {
    "jsonl": samples.write_samples_jsonl,
    "json": samples.write_samples_json,
    "csv": samples.write_samples_csv,
}


@public
def write_report(
    path: PathLike | None = None,
    run: str | StoredRun | Path | None = None,
    *,
    format: Literal["html", "markdown", "junit"] = "html",
    by: Texts | None = None,
) -> Path:
    """Write a run, by default the latest, to `path` or else to reports/ in the state folder.

    A Path as `run` is the folder of an extraction. Its page goes there by default.
    """
    if isinstance(run, Path):
        if format != "html" or by:
            raise InputError("An extraction is reported only as a page, and has no slices.")
        save_page(out := Path(path or run / "report.html"), StoredExtraction(run))
        return out
    result = run if isinstance(run, StoredRun) else load_suite_run(run)
    result = result.by(by) if by else result
    out = Path(path or result.state_dir / "reports" / f"{result.name}{_SUFFIXES[format]}")
    if format == "html":
        save_page(out, result)
        return out
    with open_output(out) as file:
        if format == "junit":
            write_junit(file, result)
        else:
            file.write(as_markdown(report_view(result)))
    return out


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
