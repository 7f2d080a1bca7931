"""The `kb` commands that look after pages: add, lint, reindex and symbols."""

from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.errors import ExitCode
from assay.core.files.text import text_or_standard_input

_TYPES = "claim pattern anti-pattern decision constraint commitment dossier entity"


@click.command()
@click.argument("kind", metavar="TYPE", type=click.Choice(_TYPES.split(), case_sensitive=False))
@click.argument("title")
@click.option("--body", default="", help="Markdown under the title; - reads standard input.")
@kb_flags.project
@click.option("--scope", help="Instead of --project: domain:NAME or global.")
@click.option("--id", "page_id", metavar="ID", help="By default, made from the title.")
@click.option("--trigger", "triggers", multiple=True, help="A phrase in a task that brings it up.")
@click.option("--review-by", metavar="YYYY-MM-DD", help="After this day it is not delivered.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A page that it replaces.")
@click.option("--overrides", multiple=True, metavar="ID", help="A general page that it beats.")
@click.option("--cites", multiple=True, metavar="ID", help="A page that it derives from.")
@click.option("--source", type=flags.EXISTING_FILE, help="The file that proves it.")
@click.option("--quote", help="The words in that file that prove it.")
@kb_flags.folder
@prints_output
def add(
    kind: Any,
    title: str,
    body: str,
    project: str | None,
    scope: str | None,
    page_id: str | None,
    source: Path | None,
    folder: Path | None,
    **keys: Any,
) -> Output:
    """Write a page.

    TYPE is claim, pattern, anti-pattern, decision, constraint, commitment, dossier or entity.
    TITLE states the rule or fact in one line.
    """
    from assay.cli.common.console import Console
    from assay.core.pages.record import Page, body_of, scope_of, slug
    from assay.knowledge.store.adding import add_page

    # No default: a project's page that turned global would reach every agent and model.
    if (project is None) == (scope is None):
        raise click.UsageError(
            "Give one of --project NAME, --scope domain:NAME and --scope global."
        )
    if not title.strip():
        raise click.UsageError("The title is empty. State the rule or fact in one line.")
    page = Page(
        id=slug(title) if page_id is None else page_id,
        type=kind,
        scope=scope_of(project) if scope is None else scope,
        body=body_of(title, text_or_standard_input(body)),
        **keys,
    )
    base = kb_flags.open_base(folder)
    page = add_page(base, page, source, Console())
    path = base.folder / (page.path or "")
    return Output(
        {"id": page.id, "type": page.type, "scope": page.scope, "path": path},
        [f"Wrote {page.id} to {path}"],
    )


@click.command()
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@kb_flags.folder
@prints_output
def lint(strict: bool, folder: Path | None) -> Output:
    """Find broken pages, quotes and links, repeated ids and overdue reviews."""
    from assay.core.encoding import count_of
    from assay.knowledge.store.lint import lint as find

    base = kb_flags.open_base(folder)
    base.require_folder()
    findings, pages = find(base), len(list(base))
    errors = sum(finding.severity == "error" for finding in findings)
    counts = {"page": pages, "error": errors, "warning": len(findings) - errors}
    document = {f"{noun}s": count for noun, count in counts.items()} | {"findings": findings}
    lines = [f"{finding.severity}: {finding.message}" for finding in findings]
    lines.append(", ".join(count_of(count, noun) for noun, count in counts.items()))
    if errors or (strict and findings):
        return Output(document, lines, ExitCode.FAILED)
    return Output(document, lines, ExitCode.PASSED if pages else ExitCode.NOTHING_RAN)


@click.command()
@kb_flags.folder
@prints_output
def reindex(folder: Path | None) -> Output:
    """Rebuild the index from the pages, and print its digest.

    The index refreshes itself, so this is seldom needed. The same pages give the same digest.
    """
    from assay.core.encoding import count_of
    from assay.knowledge.store.index import open_index

    base = kb_flags.open_base(folder)
    base.require_folder()
    with open_index(base, rebuild=True) as index:
        pages, digest, problems = len(index), index.digest(), index.problems()
    return Output(
        {"pages": pages, "digest": digest, "problems": problems},
        [f"Indexed {count_of(pages, 'page')}. Digest: {digest}"],
        notices=[f"Not used: {problem.message}" for problem in problems],
    )


@click.command()
@click.argument("repository", default=".", type=flags.EXISTING_FOLDER)
@kb_flags.project
@kb_flags.folder
@prints_output
def symbols(repository: Path, project: str | None, folder: Path | None) -> Output:
    """Write an entity page for each file of code, which a task finds by a symbol or file name.

    It reads Python, JavaScript, TypeScript, Go and Rust, and obeys .gitignore.
    """
    from assay.cli.common.console import Console
    from assay.core.encoding import count_of
    from assay.knowledge.ingest.symbols import index_symbols

    console = Console()
    report = index_symbols(kb_flags.open_base(folder), repository, project, console)
    for problem in report.skipped:
        console.notice(f"Skipped: {problem}")
    for name in report.partial:
        console.notice(f"{name} does not parse in full, so some of its symbols may be missing.")
    summary = (
        f"{count_of(report.symbols, 'symbol')} in {count_of(report.files, 'file')}. Pages: "
        f"{report.written:,} written, {report.unchanged:,} unchanged, {report.stale:,} stale."
    )
    if report.files or report.stale:
        return Output(report, [summary])
    nothing = f"No Python, JavaScript, TypeScript, Go or Rust was read in {repository}."
    return Output(report, [summary], ExitCode.NOTHING_RAN, [nothing])
