"""The `kb` commands that look after pages: add, lint, reindex and symbols."""

from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.files.text import text_or_standard_input

_TYPES = "claim pattern anti-pattern decision constraint commitment dossier entity"


@click.command()
@click.argument("type", metavar="TYPE", type=click.Choice(_TYPES.split(), case_sensitive=False))
@click.argument("title")
@click.option("--body", default="", help="Markdown under the title; - reads standard input.")
@kb_flags.project
@click.option("--scope", help="Instead of --project: domain:NAME or global.")
@click.option("--id", metavar="ID", help="By default, made from the title.")
@click.option("--trigger", "triggers", multiple=True, help="A phrase in a task that brings it up.")
@click.option("--review-by", metavar="YYYY-MM-DD", help="After this day it is not delivered.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A page that it replaces.")
@click.option("--overrides", multiple=True, metavar="ID", help="A general page that it beats.")
@click.option("--cites", multiple=True, metavar="ID", help="A page that it derives from.")
@click.option("--source", type=flags.EXISTING_FILE, help="The file that proves it.")
@click.option("--quote", help="The words in that file that prove it.")
@kb_flags.folder
@prints_output
def add(body: str, kb: Path | None, **options: Any) -> Output:
    """Write a page.

    TYPE is claim, pattern, anti-pattern, decision, constraint, commitment, dossier or entity.
    TITLE states the rule or fact in one line.
    """
    knowledge = kb_flags.knowledge(kb)
    page = knowledge.add(body=text_or_standard_input(body), **options)
    path = knowledge.folder / (page.path or "")
    return Output(
        {"id": page.id, "type": page.type, "scope": page.scope, "path": path},
        [f"Wrote {page.id} to {path}"],
    )


@click.command()
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@flags.count(
    "--pairs",
    default=20,
    help="Have the entailment model check this many new pairs of pages for contradictions.",
)
@flags.yes
@kb_flags.folder
@prints_output
def lint(strict: bool, pairs: int, yes: bool, kb: Path | None) -> Output:
    """Find broken pages, quotes and links, repeated ids, overdue reviews and contradictions."""
    from assay.core.encoding import count_of

    found = kb_flags.knowledge(kb).lint(strict=strict, yes=yes, pairs=pairs)
    counts = {"page": found.pages, "error": found.errors, "warning": found.warnings}
    lines = [f"{finding.severity}: {finding.message}" for finding in found.findings]
    lines.append(", ".join(count_of(count, noun) for noun, count in counts.items()))
    return Output(found, lines, found.exit_code)


@click.command()
@kb_flags.folder
@prints_output
def reindex(kb: Path | None) -> Output:
    """Rebuild the index from the pages, and print its digest.

    The index refreshes itself, so this is seldom needed. The same pages give the same digest.
    """
    from assay.core.encoding import count_of

    index = kb_flags.knowledge(kb).reindex()
    return Output(
        index,
        [f"Indexed {count_of(index.pages, 'page')}. Digest: {index.digest}"],
        notices=[f"Not used: {problem.message}" for problem in index.problems],
    )


@click.command()
@click.argument("repository", default=".", type=flags.EXISTING_FOLDER)
@kb_flags.project
@kb_flags.folder
@prints_output
def symbols(repository: Path, project: str | None, kb: Path | None) -> Output:
    """Write an entity page for each file of code, which a task finds by a symbol or file name.

    It reads Python, JavaScript, TypeScript, Go and Rust, and obeys .gitignore.
    """
    from assay.core.encoding import count_of

    report = kb_flags.knowledge(kb).symbols(repository, project=project)
    notices = [f"Skipped: {problem}" for problem in report.skipped]
    for name in report.partial:
        notices.append(f"{name} does not parse in full, so some of its symbols may be missing.")
    if report.exit_code:
        notices.append(f"No Python, JavaScript, TypeScript, Go or Rust was read in {repository}.")
    summary = (
        f"{count_of(report.symbols, 'symbol')} in {count_of(report.files, 'file')}. Pages: "
        f"{report.written:,} written, {report.unchanged:,} unchanged, {report.stale:,} stale."
    )
    return Output(report, [summary], report.exit_code, notices)
