"""The `kb` commands that deliver knowledge: context, search and serve."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.files.text import text_or_standard_input

if TYPE_CHECKING:
    from assay.knowledge.retrieve.manifest import Manifest
    from assay.knowledge.store.base import KnowledgeBase

_EXCLUSIONS_SHOWN = 20

_domains = click.option(
    "--domain", "domains", multiple=True, metavar="NAME", help="Also deliver this domain's pages."
)


def _base_to_read(folder: Path | None) -> "KnowledgeBase":
    """A project may have no knowledge yet, but a folder that is named must be there."""
    base = kb_flags.open_base(folder)
    if folder:
        base.require_folder()
    return base


@click.command()
@click.argument("task")
@kb_flags.project
@_domains
@flags.count("--max-pages", default=20, help="The most pages in the manifest.")
@flags.count("--max-tokens", help="The most tokens in the manifest.")
@click.option("--receipt", "wants_receipt", is_flag=True, help="Store what was delivered.")
@click.option("--rerank", is_flag=True, help="Order the relevant pages by meaning, if possible.")
@flags.yes
@kb_flags.folder
@flags.as_json
def context(
    task: str,
    project: str | None,
    domains: tuple[str, ...],
    max_pages: int,
    max_tokens: int | None,
    wants_receipt: bool,
    rerank: bool,
    yes: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Print what an agent should know before a task.

    No model takes part. A TASK of - is read from standard input.
    """
    from assay.cli.common.console import Console, print_json
    from assay.knowledge.retrieve.budget import Budget
    from assay.knowledge.retrieve.manifest import manifest_from
    from assay.knowledge.retrieve.reranking import open_reranker
    from assay.knowledge.retrieve.standing import Audience
    from assay.knowledge.store.index import open_index

    base, console = _base_to_read(folder), Console()
    task = text_or_standard_input(task)
    reranker, reranking = open_reranker(console, yes=yes) if rerank else (None, "off")
    audience, budget = Audience(project=project, domains=domains), Budget(max_pages, max_tokens)
    with open_index(base) as index:
        manifest = manifest_from(index, task, audience, budget, reranker)
    document = manifest.document() | {"rerank": reranking}
    notes = [] if as_json else _reasons(manifest)
    notes += [f"Not used: {problem.message}" for problem in manifest.problems] + manifest.warnings
    if rerank and not reranker:
        notes.append(f"Re-ranking is {reranking}")
    if wants_receipt:
        from assay.knowledge.retrieve.receipts import receipt_path, store_receipt

        stored = store_receipt(base, manifest).id
        document |= {"receipt": stored, "receipt_path": receipt_path(base.config, stored)}
        notes.append(f"Check this delivery with: assay kb receipt verify {stored}")
    if as_json:
        print_json(document)
    else:
        click.echo(manifest.text, nl=False)
    for note in notes:
        console.notice(note)


def _reasons(manifest: "Manifest") -> list[str]:
    chosen = [f"{page.tier} {page.id}: {page.reason}" for page in manifest.selected]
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
def search(
    query: str,
    project: str | None,
    domains: tuple[str, ...],
    limit: int,
    folder: Path | None,
) -> Output:
    """List the pages in force that hold any of some words."""
    from assay.cli.kb import views
    from assay.knowledge.retrieve import lookup
    from assay.knowledge.retrieve.standing import Audience
    from assay.knowledge.store.index import open_index

    with open_index(_base_to_read(folder)) as index:
        hits = lookup.search(index, query, Audience(project=project, domains=domains), limit)
        unused = [f"Not used: {problem.message}" for problem in index.problems()]
    return Output({"pages": hits}, views.searched(hits, project), notices=unused)


@click.command()
@kb_flags.project
@kb_flags.folder
def serve(project: str | None, folder: Path | None) -> None:
    """Serve the knowledge to an agent, over MCP on standard input and output.

    With --project, the agent can ask for no other project's pages.
    """
    from assay.integrations.mcp_server import make_server

    make_server(folder, project).run("stdio")
