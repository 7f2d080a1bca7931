"""Showing a run of suites, whose cases are too many to hold as one document."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import assay

if TYPE_CHECKING:
    from assay.cli.common.console import Console
    from assay.evals.results.run import StoredRun


def report_run(
    start: "Callable[[Console], assay.RunResult]",
    junit: Path | None,
    html: Path | None,
    as_json: bool,
    suites: Sequence[Path] = (),
) -> None:
    from assay.api.results import load_run
    from assay.cli.common.console import Console

    if junit or html:
        from assay.reports.outputs import check_outputs

        check_outputs([path for path in (junit, html) if path], suites)
    console = Console()
    # What Ray or a plugin prints, now or as the process ends, is no part of the result.
    out, sys.stdout = sys.stdout, sys.stderr
    try:
        result = start(console)
    except KeyboardInterrupt:
        if console.run is None:
            raise
        result = load_run(console.run)
    print_result(result, as_json, out, result.details)
    out.flush()
    if junit:
        assay.write_report(junit, result, format="junit")
    if html:
        assay.write_report(html, result)
    sys.exit(result.exit_code)


def print_result(
    result: "StoredRun", as_json: bool, out: TextIO, more: dict[str, Any] | None = None
) -> None:
    from assay.cli.common.console import Console, print_view
    from assay.reports.documents import write_run
    from assay.reports.run import summary_view
    from assay.reports.wording import notes

    if not as_json:
        print_view(summary_view(result), out)
        return
    for note in notes(result):
        Console().notice(note)
    write_run(out, result, more)
