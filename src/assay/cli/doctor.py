"""`assay doctor`."""

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option(
    "--thorough", is_flag=True, help="Try prompts of up to 160,000 tokens, however long they take."
)
@flags.yes
@prints_output
def doctor(named: str | None, model: str | None, thorough: bool, yes: bool) -> Output:
    """Probe a model and this machine, and say what to fix.

    With no MODEL, it probes the models in the roles. It exits with 1 if it finds a problem.
    """
    from assay.cli.common.console import Console
    from assay.doctor.views import diagnosis_view

    reference = flags.one_model(named, model)
    diagnosis = assay.diagnose(reference, thorough=thorough, yes=yes, observer=Console())
    return Output(diagnosis, diagnosis_view(diagnosis), diagnosis.exit_code)
