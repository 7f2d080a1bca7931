"""`assay doctor`."""

import sys

import click

from assay.cli.common import flags


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option("--thorough", is_flag=True, help="Try longer prompts, however long they take.")
@flags.yes
@flags.as_json
def doctor(named: str | None, model: str | None, thorough: bool, yes: bool, as_json: bool) -> None:
    """Probe a model and this machine, and say what to fix.

    With no MODEL, it probes the models in the roles. It exits with 1 if it finds a problem.
    """
    from assay.cli.common.console import Console, print_report
    from assay.core.threads import block_on
    from assay.doctor.diagnosis import diagnose
    from assay.doctor.diagnosis_view import diagnosis_lines
    from assay.runtime.session import Setup

    reference = flags.one_model(named, model)
    diagnosis = block_on(diagnose(reference, Setup(observer=Console(), yes=yes), thorough=thorough))
    print_report(diagnosis, diagnosis_lines(diagnosis), as_json)
    sys.exit(diagnosis.exit_code)
