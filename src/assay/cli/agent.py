"""`assay agent`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli import flags

if TYPE_CHECKING:
    from assay.verify.briefing import Briefing
    from assay.verify.session import Setup

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("instruction")
@click.option("--workspace", "-w", type=_FOLDER, help="The one folder that the agent may see.")
@click.option("--recipe", metavar="NAME", help="A recipe or its file. By default, it is routed.")
@click.option("--explain-route", is_flag=True, help="Show each recipe's score, and run nothing.")
@click.option(
    "--allow",
    multiple=True,
    metavar="write,run",
    help="Grant these inside the workspace, instead of being asked each time.",
)
@flags.model
@click.option("--judge-model", metavar="MODEL", help="The critic, instead of the `judge` role.")
@click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Decisions of the model.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Read and written, in all.")
@click.option("--max-time", type=flags.duration, metavar="TIME", help="Like 90s or 10m.")
@click.option("--manifest", is_flag=True, help="Start with what `assay kb context` knows.")
@click.option("--project", metavar="NAME", help="The manifest's project. Implies --manifest.")
@click.option("--kb", type=_FOLDER, help="The manifest's knowledge. Implies --manifest.")
@flags.session
@flags.as_json
def agent(
    instruction: str,
    workspace: Path | None,
    recipe: str | None,
    explain_route: bool,
    allow: tuple[str, ...],
    model: str | None,
    judge_model: str | None,
    max_steps: int | None,
    max_tokens: int | None,
    max_time: float | None,
    manifest: bool,
    project: str | None,
    kb: Path | None,
    setup: "Setup",
    as_json: bool,
) -> None:
    """Have an agent carry out an instruction in one folder.

    It may read the workspace and nothing more. Writes and commands need --allow or your yes, and
    commands run in a sandbox.
    """
    from assay.agent.errand import Errand, carry_out, route_document, route_lines
    from assay.agent.permissions import read_grants
    from assay.agent.recipes import Cookbook, is_recipe_file
    from assay.agent.routing import route
    from assay.agent.toolbox import encodable
    from assay.cli.console import print_json, print_lines
    from assay.knowledge.private_files import open_private_files
    from assay.reports.text import printable
    from assay.threads import block_on

    if not (instruction := encodable(instruction)).strip():
        raise click.UsageError("The instruction is empty.")
    files = (Path(recipe).absolute(),) if recipe and is_recipe_file(recipe) else ()
    chosen = route(instruction, Cookbook([setup.config.root]), str(files[0]) if files else recipe)
    if explain_route:
        if as_json:
            print_json(route_document(chosen))
        else:
            print_lines(route_lines(chosen))
        return
    if workspace is None:
        raise click.UsageError("Name the folder to work in, like --workspace .")
    errand = Errand(
        instruction=instruction,
        route=chosen.bounded(steps=max_steps, tokens=max_tokens, seconds=max_time),
        workspace=workspace,
        granted=read_grants(allow),
        model=model,
        judge=judge_model,
        briefing=_briefing(setup, instruction, kb, project) if manifest or project or kb else None,
        knowledge=kb,
        inputs=files,
        private_files=open_private_files(setup.config, [workspace], kb),
    )
    report = block_on(carry_out(errand, setup))
    if as_json:
        print_json(report.document())
    else:
        if report.outcome.answer is not None:
            click.echo(printable(report.outcome.answer))
        for line in report.closing_lines():
            setup.observer.notice(line)
    sys.exit(report.exit_code)


def _briefing(setup: "Setup", task: str, kb: Path | None, project: str | None) -> "Briefing":
    from assay.integrations.wiring import EXTENSIONS

    assert EXTENSIONS.manifest
    return EXTENSIONS.manifest()(setup.config, kb, project)(task)
