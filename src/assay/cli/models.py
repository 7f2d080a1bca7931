"""`assay models`."""

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.qualify import qualify


@click.group()
def models() -> None:
    """List and fetch models, show their profiles, tune the engine, and qualify a judge."""


models.add_command(qualify)


@models.command("list")
@prints_output
def list_models() -> Output:
    """List the project's models, and the others that are at hand."""
    from assay.doctor.views import models_view

    rows = assay.list_models()
    return Output({"models": rows}, models_view(rows))


@models.command()
@click.argument("names", metavar="[MODEL | PATH]...", nargs=-1)
@click.option(
    "--model",
    "-m",
    multiple=True,
    metavar="MODEL",
    help="Name a model, as the argument MODEL does.",
)
@click.option("--check", is_flag=True, help="Fetch nothing, and exit with 1 if any is not ready.")
@flags.yes
@prints_output
def ensure(names: tuple[str, ...], model: tuple[str, ...], check: bool, yes: bool) -> Output:
    """Fetch the models that are missing.

    These are the models named and those of the suites in each PATH; by default, those of the roles
    and aliases in assay.toml.
    """
    from assay.cli.common.console import Console
    from assay.doctor.views import models_view

    found = assay.ensure_models(*names, *model, check=check, yes=yes, observer=Console())
    view = models_view(found.models) if found.models else ["These suites call no model."]
    return Output(found, view, found.exit_code)


@models.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option("--copy", is_flag=True, help="Copy it into model-profiles/, for you to edit.")
@prints_output
def profile(named: str | None, model: str | None, copy: bool) -> Output:
    """Show a model's profile, or make it your own.

    MODEL defaults to the model in the default role.
    """
    from assay.cli.common.console import Console
    from assay.doctor.views import profile_view

    shown = assay.model_profile(flags.one_model(named, model), copy=copy, observer=Console())
    return Output(shown, profile_view(shown))


@models.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option("--reset", is_flag=True, help="Go back to the engine as it was installed.")
@flags.yes
@prints_output
def tune(named: str | None, model: str | None, reset: bool, yes: bool) -> Output:
    """Fit the engine of `local:` models to this machine.

    It compiles the engine's kernels for this processor, checks them, and measures its settings. By
    default it measures with a model that is already here.
    """
    from assay.cli.common.console import Console
    from assay.doctor.engine import tuning_view

    model = flags.one_model(named, model)
    report = assay.tune_engine(model, reset=reset, yes=yes, observer=Console())
    return Output(report, tuning_view(report), report.exit_code)
