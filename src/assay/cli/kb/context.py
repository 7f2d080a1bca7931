"""The `kb` commands that deliver knowledge: context, search and serve."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.files.text import text_or_standard_input

if TYPE_CHECKING:
    from assay.knowledge.retrieve.manifest import Manifest

_EXCLUSIONS_SHOWN = 20

_domains = click.option(
    "--domain", "domains", multiple=True, metavar="NAME", help="Also deliver this domain's pages."
)


@click.command()
@click.argument("task")
@kb_flags.project
@_domains
@flags.count("--max-pages", default=20, help="The most pages in the manifest.")
@flags.count("--max-tokens", help="The most tokens in the manifest.")
@flags.count("--closest", default=3, help="How many pages are delivered for their likeness alone.")
@click.option("--receipt", is_flag=True, help="Store what was delivered.")
@click.option("--rerank", is_flag=True, expose_value=False, hidden=True, help="Now the default.")
@flags.yes
@kb_flags.folder
@flags.as_json
def context(task: str, kb: Path | None, as_json: bool, **options: Any) -> None:
    """Print what an agent should know before a task.

    No language model takes part. A TASK of - is read from standard input.
    """
    from assay.cli.common.console import Console, print_json

    found = kb_flags.knowledge(kb).context(text_or_standard_input(task), **options)
    notes = [] if as_json else _reasons(found)
    notes += [f"Not used: {problem.message}" for problem in found.problems] + found.warnings
    if found.receipt:
        notes.append(f"Check this delivery with: assay kb receipt verify {found.receipt}")
    if as_json:
        print_json(found.document())
    else:
        click.echo(found.text, nl=False)
    for note in notes:
        Console().notice(note)


def _reasons(manifest: "Manifest") -> list[str]:
    chosen = [
        f"{'Possibly' if page.possibly else page.priority} {page.id}: {page.reason}"
        for page in manifest.selected
    ]
    left_out = [f"Left out {page.id}: {page.reason}" for page in manifest.excluded]
    if (more := len(left_out) - _EXCLUSIONS_SHOWN) > 0:
        left_out[_EXCLUSIONS_SHOWN:] = [f"Left out {more:,} more, which --json lists."]
    return chosen + left_out


@click.command()
@click.argument("query")
@kb_flags.project
@_domains
@flags.limit("The most pages to list.", 20)
@kb_flags.folder
@prints_output
def search(kb: Path | None, **options: Any) -> Output:
    """List the pages in force that share a word or their meaning with QUERY."""
    from assay.cli.kb import views

    hits = kb_flags.knowledge(kb).search(**options)
    return Output({"pages": hits}, views.searched(hits, options["project"]))


@click.command()
@kb_flags.project
@kb_flags.folder
def serve(project: str | None, kb: Path | None) -> None:
    """Serve the knowledge to an agent, over MCP on standard input and output.

    With --project, the agent can ask for no other project's pages.
    """
    from assay.integrations.mcp_server import make_server

    make_server(kb, project).run("stdio")
