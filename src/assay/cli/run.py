"""`assay run` and `assay regrade`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from assay.cli.common import flags

if TYPE_CHECKING:
    from assay.cli.common.console import Console
    from assay.evals.results.run import RunResult


@click.command()
@click.argument("paths", nargs=-1, default=["suite.yaml"], type=click.Path(path_type=Path))
@flags.selection
@flags.record
@flags.replay
@click.option("--resume", is_flag=True, help="Make only the calls that the last run is missing.")
@click.option("--changed", is_flag=True, help="Reuse the passes of cases that have not changed.")
@click.option("--stop-early", is_flag=True, help="Stop sampling a case once it must fail.")
@flags.allow_offline
@click.option("--ray", metavar="ADDRESS", help="Spread the calls over this Ray cluster.")
@click.option("--baseline", metavar="RUN", help="Fail only if shown to be worse than this run.")
@flags.junit
@flags.html
@flags.as_json
def run(
    paths: tuple[Path, ...], junit: Path | None, html: Path | None, as_json: bool, **options: Any
) -> None:
    """Run suites and grade the answers.

    PATHS are suite files, or folders that hold them. By default, the suite.yaml that `init` writes.
    """
    from assay.api import suites

    report_run(
        lambda console: suites.run(*paths, observer=console, **options), junit, html, as_json
    )


@click.command()
@click.argument("run_name", metavar="[RUN]", required=False)
@flags.only_model
@flags.judge_model
@flags.yes
@flags.junit
@flags.html
@flags.as_json
def regrade(
    run_name: str | None, junit: Path | None, html: Path | None, as_json: bool, **options: Any
) -> None:
    """Apply edited checks to a run's stored answers."""
    from assay.api import suites

    report_run(
        lambda console: suites.regrade(run_name, observer=console, **options), junit, html, as_json
    )


def report_run(
    start: "Callable[[Console], RunResult]",
    junit: Path | None,
    html: Path | None,
    as_json: bool,
    more: dict[str, Any] | None = None,
) -> None:
    """`more` holds further keys for --json, by the time that `start` returns."""
    from assay.cli.common.console import Console
    from assay.evals.results.run import load_run

    console = Console()
    # What Ray or a plugin prints, now or as the process ends, is no part of the result.
    out, sys.stdout = sys.stdout, sys.stderr
    try:
        result = start(console)
    except KeyboardInterrupt:
        if console.run is None:
            raise
        result = load_run(console.run)
    print_result(result, as_json, out, more)
    out.flush()
    if junit:
        from assay.core.files.writing import replacing
        from assay.reports.junit import write_junit

        with replacing(junit) as file:
            write_junit(file, result)
    if html:
        from assay.reports.html.page import save_page

        save_page(html, result)
    sys.exit(result.exit_code)


def print_result(
    result: "RunResult", as_json: bool, out: TextIO, more: dict[str, Any] | None = None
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
