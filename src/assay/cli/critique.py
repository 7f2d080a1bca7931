"""`assay critique`."""

from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.argument("more_criteria", metavar="", nargs=-1)
@click.option(
    "--criterion",
    "-c",
    "criteria",
    multiple=True,
    required=True,
    metavar="TEXT...",
    help="Say what the work must do. Each criterion is judged on its own.",
)
@click.option("--task", metavar="TEXT", help="Tell the judge what the work was written for.")
@click.option(
    "--advisory",
    is_flag=True,
    help="Show the opinion of a model that need not be qualified, and give no verdict.",
)
@flags.count("--repeats", most=100, help="Ask this many times. Three in four must agree.")
@flags.model
@flags.session_options
@prints_output
def critique(
    file: Path, more_criteria: tuple[str, ...], criteria: tuple[str, ...], **options: Any
) -> Output:
    """Have a qualified judge pass or fail a piece of work.

    FILE is text; - reads standard input. The judge is --model, or else the `judge` role. On its
    first use it is calibrated, and one that falls short gives no verdict.
    """
    from assay.core.files.text import read_standard_input
    from assay.judge.critique import critique_view

    for extra in more_criteria:
        if _is_a_file(extra):
            raise click.UsageError(f"Critique one file at a time: {extra} is not a criterion.")
    work = read_standard_input() if str(file) == "-" else file
    report = assay.critique(work, criteria + more_criteria, **options)
    return Output(report, critique_view(report), report.exit_code)


def _is_a_file(argument: str) -> bool:
    try:
        return Path(argument).is_file()
    except OSError:  # A criterion can be longer than a name may be.
        return False
