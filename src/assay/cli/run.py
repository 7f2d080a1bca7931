"""`assay run` and `assay regrade`."""

from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.runs import report_run


@click.command()
@click.argument("paths", nargs=-1, default=["suite.yaml"], type=flags.PATH)
@flags.selection
@flags.limit("Only a seeded sample of this many cases of each suite.")
@click.option("--race", is_flag=True, help="Stop asking models and prompts that are beaten.")
@flags.by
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
        lambda console: suites.run(*paths, observer=console, **options),
        junit,
        html,
        as_json,
        suites=paths,
    )


@click.command()
@flags.run_name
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
