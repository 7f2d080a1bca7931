"""`assay agent`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, print_output
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.runtime.session import Setup


@click.command()
@click.argument("instruction")
@click.option(
    "--workspace", "-w", type=flags.EXISTING_FOLDER, help="The one folder that the agent may see."
)
@click.option("--recipe", metavar="NAME", help="A recipe or its file. By default, it is routed.")
@click.option("--explain-route", is_flag=True, help="Show each recipe's score, and run nothing.")
@click.option(
    "--allow",
    multiple=True,
    metavar="write,run",
    help="Grant these inside the workspace, instead of being asked each time.",
)
@flags.model
@flags.judge_model
@flags.count("--max-steps", help="Stop after this many decisions of the model.")
@flags.count("--token-budget", help="Stop after reading and writing this many tokens.")
@flags.time("--time-budget", help="Stop after this long, like 90s or 10m.")
@click.option(
    "--manifest",
    is_flag=True,
    help="Start with what `assay kb context` knows. --project and --kb imply it.",
)
@kb_flags.project
@kb_flags.folder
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
    token_budget: int | None,
    time_budget: float | None,
    manifest: bool,
    project: str | None,
    folder: Path | None,
    setup: "Setup",
    as_json: bool,
) -> None:
    """Have an agent carry out an instruction in one folder.

    It may read the workspace and nothing more. Writes and commands need --allow or your yes, and
    commands run in a sandbox.
    """
    from assay.agent.permissions import read_grants
    from assay.agent.recipes import RecipeFinder, is_recipe_file
    from assay.agent.routing import route
    from assay.agent.task import Errand, carry_out, route_document
    from assay.agent.tools.toolbox import encodable
    from assay.agent.view import closing_notices, route_view
    from assay.core.threads import block_on
    from assay.core.views.blocks import Verbatim

    if not (instruction := encodable(instruction)).strip():
        raise click.UsageError("The instruction is empty.")
    files = (Path(recipe).absolute(),) if recipe and is_recipe_file(recipe) else ()
    chosen = route(
        instruction, RecipeFinder([setup.config.root]), str(files[0]) if files else recipe
    )
    if explain_route:
        print_output(Output(route_document(chosen), route_view(chosen)), as_json)
    if workspace is None:
        raise click.UsageError("Name the folder to work in, like --workspace .")
    briefer = None
    if manifest or project or folder:
        from assay.knowledge.retrieve.briefing import open_briefer

        briefer = open_briefer(setup.config, folder, project)
    errand = Errand(
        instruction=instruction,
        route=chosen.bounded(steps=max_steps, tokens=token_budget, seconds=time_budget),
        workspace=workspace,
        granted=read_grants(allow),
        model=model,
        judge=judge_model,
        briefing=briefer(instruction) if briefer else None,
        knowledge=folder,
        inputs=files,
    )
    report = block_on(carry_out(errand, setup))
    answer = [Verbatim(report.outcome.answer or "")]
    notices = () if as_json else closing_notices(report.outcome, chosen, report.run)
    print_output(Output(report.document(), answer, report.exit_code, notices), as_json)
