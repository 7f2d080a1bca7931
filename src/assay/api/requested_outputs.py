"""Writing the files that a suite itself asks for, as a promptfoo config does with `outputPath`."""

from pathlib import Path

from assay.api.outputs import export, write_report
from assay.core.errors import InputError
from assay.core.observer import Observer
from assay.evals.results.run import StoredRun
from assay.reports.outputs import open_output
from assay.reports.promptfoo import write_results


def write_requested(path: Path, result: StoredRun, observer: Observer) -> None:
    """A file that is in the way stays, and the run, which is stored, still gives its verdict."""
    suffix = path.suffix.lower()
    try:
        if suffix in (".csv", ".jsonl"):
            export(path, result)
        elif suffix in (".html", ".xml"):
            write_report(path, result, format="html" if suffix == ".html" else "junit")
        else:
            with open_output(path) as file:
                write_results(file, result, as_yaml=suffix in (".yaml", ".yml", ".txt"))
    except InputError as error:
        observer.notice(f"`outputPath` was not written. {error}")
