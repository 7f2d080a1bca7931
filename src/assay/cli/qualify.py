"""`assay models qualify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags

if TYPE_CHECKING:
    from assay.runtime.session import Setup


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@click.option(
    "--role", type=click.Choice(["judge"]), default="judge", help="The role to try it for."
)
@click.option(
    "--examples",
    type=flags.PATH,
    metavar="FILE",
    help="Your own rows of criterion, work and verdict, instead of the shipped ones.",
)
@click.option("--all", "grade_all", is_flag=True, help="Go on after the model is refused.")
@flags.model
@flags.session
@flags.as_json
def qualify(
    named: str | None,
    role: str,
    examples: Path | None,
    grade_all: bool,
    model: str | None,
    setup: "Setup",
    as_json: bool,
) -> None:
    """Try a model as a judge, and record the outcome in assay.lock.

    It grades labelled drafts, and qualifies with false passes under 15% at 95% confidence and at
    most 20% false fails. MODEL defaults to the model in that role.
    """
    from assay.cli.common.console import print_report
    from assay.core.encoding import count_of
    from assay.core.threads import block_on
    from assay.judge.calibration.examples import read_examples, shipped_examples
    from assay.judge.calibration.report import exit_code, qualify_judge, report_lines

    chosen = flags.one_model(named, model)
    drafts = read_examples(examples) if examples else shipped_examples()
    if drafts.repeats:
        setup.observer.notice(f"Left out {count_of(drafts.repeats, 'repeated row')}.")
    reference = chosen or setup.config.role(role)
    report = block_on(
        qualify_judge(setup, reference, drafts, "the end" if grade_all else "refused")
    )
    print_report(report, report_lines(report), as_json)
    sys.exit(exit_code(report))
