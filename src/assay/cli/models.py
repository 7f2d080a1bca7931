"""`assay models`."""

import sys

import click

from assay.cli.common import flags
from assay.cli.qualify import qualify
from assay.core.errors import ExitCode, InputError


@click.group()
def models() -> None:
    """List and fetch models, show their profiles, and qualify a judge."""


models.add_command(qualify)


@models.command("list")
@flags.as_json
def list_models(as_json: bool) -> None:
    """List the project's models, and the others that are at hand."""
    from assay.cli.common.console import print_report
    from assay.core.config import load_config
    from assay.core.threads import block_on
    from assay.doctor.inventory import list_all
    from assay.doctor.views import model_lines

    rows = block_on(list_all(load_config()))
    print_report({"models": rows}, model_lines(rows), as_json)


@models.command()
@click.argument("names", metavar="[MODEL | PATH]...", nargs=-1)
@click.option("--model", "-m", multiple=True, metavar="MODEL", help="The same as MODEL.")
@click.option("--check", is_flag=True, help="Fetch nothing, and exit with 1 if any is not ready.")
@flags.yes
@flags.as_json
def ensure(
    names: tuple[str, ...], model: tuple[str, ...], check: bool, yes: bool, as_json: bool
) -> None:
    """Fetch the models that are missing.

    These are the models named and those of the suites in each PATH; by default, those of the roles
    and aliases in assay.toml.
    """
    from assay.cli.common.console import Console, print_report
    from assay.core.config import load_config
    from assay.core.threads import block_on
    from assay.doctor import inventory
    from assay.doctor.views import model_lines
    from assay.doctor.wanted import named_models, project_models

    if check and yes:
        raise click.UsageError("--check fetches nothing, so it cannot go with --yes.")
    config, names = load_config(), names + model
    wanted = named_models(names, config) if names else project_models(config)
    if not wanted and not names:
        raise InputError("Name a model or a suite, or set `default` under [roles] in assay.toml.")
    if check:
        rows = block_on(inventory.look_up_all(wanted, config))
    else:
        rows = block_on(inventory.ensure(wanted, config, Console(), yes=yes))
    ready = all(row.state == "ready" for row in rows)
    print_report(
        {"ready": ready, "models": rows},
        model_lines(rows) if rows else ["These suites call no model."],
        as_json,
    )
    sys.exit(ExitCode.PASSED if ready else ExitCode.FAILED)


@models.command()
@click.argument("named", metavar="[MODEL]", required=False)
@flags.model
@click.option("--copy", is_flag=True, help="Copy it into model-profiles/, for you to edit.")
@flags.as_json
def profile(named: str | None, model: str | None, copy: bool, as_json: bool) -> None:
    """Show a model's profile, or make it your own.

    MODEL defaults to the model in the default role.
    """
    from assay.cli.common.console import Console, print_report
    from assay.core.config import load_config
    from assay.doctor.profiles import own_profile, profile_lines, show_profile

    config = load_config()
    reference = flags.one_model(named, model) or config.role("default")
    if copy:
        Console().notice(f"Wrote {own_profile(reference, config)}.")
    shown = show_profile(reference, config)
    print_report(shown, profile_lines(shown), as_json)
