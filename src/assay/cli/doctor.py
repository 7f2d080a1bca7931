"""`assay doctor`."""

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option("--thorough", is_flag=True, help="Try longer prompts, however long they take.")
@flags.yes
@prints_output
def doctor(named: str | None, model: str | None, thorough: bool, yes: bool) -> Output:
    """Probe a model and this machine, and say what to fix.

    With no MODEL, it probes the models in the roles. It exits with 1 if it finds a problem.
    """
    from assay.cli.common.console import Console
    from assay.core.threads import block_on
    from assay.doctor.diagnosis import diagnose
    from assay.doctor.views import diagnosis_view
    from assay.runtime.session import Setup

    reference = flags.one_model(named, model)
    diagnosis = block_on(diagnose(reference, Setup(observer=Console(), yes=yes), thorough=thorough))
    return Output(diagnosis, diagnosis_view(diagnosis), diagnosis.exit_code)
