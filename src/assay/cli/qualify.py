"""`assay models qualify`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output

if TYPE_CHECKING:
    from assay.runtime.session import Setup


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@click.option(
    "--role",
    type=click.Choice(["judge", "grounding"]),
    default="judge",
    help="The role to try it for.",
)
@click.option(
    "--examples",
    type=flags.PATH,
    metavar="FILE",
    help="Your own rows of criterion, work and verdict, to qualify it for those criteria.",
)
@click.option("--all", "grade_all", is_flag=True, help="Go on after the model is refused.")
@flags.model
@flags.session
@prints_output
def qualify(
    named: str | None,
    role: str,
    examples: Path | None,
    grade_all: bool,
    model: str | None,
    setup: "Setup",
) -> Output:
    """Try a model as a judge, and record the outcome in assay.lock.

    It grades labelled drafts, and qualifies with false passes under 15% at 95% confidence and at
    most 20% false fails. MODEL defaults to the model in that role.
    """
    from assay.core.encoding import count_of
    from assay.core.threads import block_on
    from assay.judge.calibration.examples import read_examples
    from assay.judge.calibration.report import calibration_view, qualify_judge
    from assay.judge.calibration.roles import ROLES

    chosen = flags.one_model(named, model)
    tried = ROLES[role]
    drafts = read_examples(examples, tried.subject) if examples else tried.shipped()
    if drafts.repeats:
        setup.observer.notice(f"Left out {count_of(drafts.repeats, 'repeated row')}.")
    report = block_on(
        qualify_judge(setup, tried, chosen, drafts, "the end" if grade_all else "refused")
    )
    return Output(report, calibration_view(report, tried), report.exit_code)
