"""`assay run` and `assay regrade`."""

from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.runs import report_run


@click.command()
@click.argument("paths", nargs=-1, default=["suite.yaml"], type=flags.PATH)
@flags.selection
@flags.limit(
    "Run only this many cases of each suite. Every model and run gets the same random "
    "choice, and a larger choice includes a smaller."
)
@click.option(
    "--race", is_flag=True, help="Stop asking a model or prompt once another has clearly beaten it."
)
@flags.by
@flags.record
@flags.replay
@click.option(
    "--resume",
    is_flag=True,
    help="Finish the last run of these suites, making only the calls that it is missing.",
)
@click.option(
    "--changed",
    is_flag=True,
    help="Ask only the cases that have changed or did not pass last time.",
)
@click.option(
    "--stop-early", is_flag=True, help="Stop repeating a case once it can no longer pass."
)
@flags.allow_offline
@click.option("--ray", metavar="ADDRESS", help="Spread the calls over this Ray cluster.")
@click.option(
    "--baseline",
    metavar="RUN",
    help="Fail only if the results are shown to be worse than this earlier run.",
)
@flags.junit
@flags.html
@flags.as_json
def run(
    paths: tuple[Path, ...], junit: Path | None, html: Path | None, as_json: bool, **options: Any
) -> None:
    """Run suites and grade the answers.

    PATHS are suites, skills, promptfoo configs, or folders of them. The default is suite.yaml.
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
    """Apply edited checks to a run's stored answers.

    The result is a new run. Only checks that need a judge call a model. RUN defaults to the latest.
    """
    from assay.api import suites

    report_run(
        lambda console: suites.regrade(run_name, observer=console, **options), junit, html, as_json
    )
