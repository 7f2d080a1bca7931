"""`assay agent`."""

from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, print_output
from assay.cli.kb import flags as kb_flags


@click.command()
@click.argument("instruction")
@click.option(
    "--workspace",
    "-w",
    type=flags.EXISTING_FOLDER,
    help="Work in this folder. The agent can see no other.",
)
@click.option(
    "--recipe",
    metavar="NAME",
    help="Follow this recipe, by name or file. By default the instruction decides which.",
)
@click.option(
    "--verify", metavar="COMMAND", help="Keep the work only if this command passes afterwards."
)
@click.option("--explain-route", is_flag=True, help="Show each recipe's score, and run nothing.")
@click.option(
    "--allow",
    multiple=True,
    metavar="write,run",
    help="Grant these inside the workspace, instead of being asked each time. "
    "`tests` lets it change what --verify rests on.",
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
@flags.session_options
@flags.as_json
def agent(
    instruction: str, workspace: Path | None, explain_route: bool, as_json: bool, **options: Any
) -> None:
    """Have an agent carry out an instruction in one folder.

    It may read the workspace and nothing more. Writes and commands need --allow or your yes, and
    commands run in a sandbox.
    """
    from assay.agent.view import closing_notices, route_view
    from assay.api.agent import choose_recipe, run_agent
    from assay.core.views.blocks import Verbatim

    if explain_route:
        route = choose_recipe(instruction, options["recipe"], verify=options["verify"])
        print_output(Output(route.document(), route_view(route)), as_json)
    if workspace is None:
        raise click.UsageError("Name the folder to work in, like --workspace .")
    result = run_agent(instruction, workspace, **options)
    answer = [Verbatim(result.answer or "")]
    notices = () if as_json else closing_notices(result, result.route, result.run)
    print_output(Output(result.document(), answer, result.exit_code, notices), as_json)
