"""`assay models qualify`."""

from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@click.option(
    "--role",
    type=click.Choice(["judge", "grounding"]),
    default="judge",
    help="Try it for this role. The default is judge.",
)
@click.option(
    "--examples",
    type=flags.PATH,
    metavar="FILE",
    help="Qualify it for your own criteria, on a file with the columns criterion, work and "
    "verdict.",
)
@click.option(
    "--all",
    "grade_all",
    is_flag=True,
    help="Grade every example, even once the model can no longer qualify.",
)
@flags.model
@flags.session_options
@prints_output
def qualify(named: str | None, model: str | None, **options: Any) -> Output:
    """Try a model as a judge, and record the outcome in assay.lock.

    It grades labelled drafts, and qualifies with false passes under 15% at 95% confidence and at
    most 20% false fails. MODEL defaults to the model in that role.
    """
    from assay.judge.calibration.report import calibration_view
    from assay.judge.calibration.roles import ROLES

    report = assay.qualify_judge(flags.one_model(named, model), **options)
    return Output(report, calibration_view(report, ROLES[report.role]), report.exit_code)
