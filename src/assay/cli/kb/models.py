"""The `kb` commands that lead from sources to claims, and from claims to policy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags
from assay.core.encoding import count_of

_ROLES = {
    "local": "The model for private projects, before --model.",
    "compiler": "The model in the role `compiler`, before --model.",
    "ops": "The model in the role `ops`, before --model.",
}


def _models(command: Callable[..., None]) -> Callable[..., None]:
    roles = [click.option(f"--{role}-model", metavar="MODEL", help=_ROLES[role]) for role in _ROLES]
    return flags.with_flags(command, (flags.model, *roles, flags.session_options))


def _sources(command: Callable[..., None]) -> Callable[..., None]:
    git = click.option(
        "--git",
        is_flag=False,
        flag_value=".",
        metavar="[REPOSITORY]",
        help="Read the commit messages of this repository, or those that touch this folder. "
        "By default, it is the current folder.",
    )
    commits = flags.count("--commits", help="Read this many of the latest commits.  [default: 500]")
    return flags.with_flags(command, (click.argument("paths", nargs=-1), git, commits))


@click.command()
@_sources
@kb_flags.project
@kb_flags.folder
@prints_output
def capture(paths: tuple[str, ...], kb: Path | None, **options: Any) -> Output:
    """Keep hashed copies of documents, exports, web pages or commit messages.

    The claims of a changed file are relocated, or turn stale. No model is called.
    """
    from assay.cli.kb import views

    taken = kb_flags.knowledge(kb).capture(*paths, **options)
    return Output(taken.document(), views.captured(taken))


@click.command()
@_sources
@kb_flags.project
@kb_flags.folder
@click.option("--fresh", is_flag=True, help="Read again the passages that this model has read.")
@click.option("--verbatim", is_flag=True, help="Call no model: each claim is its own quote.")
@_models
@prints_output
def ingest(paths: tuple[str, ...], kb: Path | None, **options: Any) -> Output:
    """Capture files, and extract claims with their proof.

    PATHS are files, folders or URLs. Run it again to resume, or after a change.
    """
    from assay.cli.kb import views

    done = kb_flags.knowledge(kb).ingest(*paths, **options)
    problems = [problem for _, problem in done.problems]
    lines = [*views.ingested(done)]
    if rules := len(done.capture.proposed):
        lines.append(f"{count_of(rules, 'rule')} proposed. None binds before `assay kb review`.")
    return Output(done.document(), lines, done.exit_code, problems)


@click.command()
@click.argument("question")
@kb_flags.project
@kb_flags.folder
@flags.count("--max-tokens", default=3000, help="The most tokens in the manifest.")
@_models
@prints_output
def ask(kb: Path | None, **options: Any) -> Output:
    """Answer from the pages with verified citations, or say that it is not known."""
    from assay.cli.kb import views

    given = kb_flags.knowledge(kb).ask(**options)
    return Output(given, views.answered(given), given.exit_code)


@click.command()
@click.argument("topic", required=False)
@kb_flags.project
@kb_flags.folder
@click.option("--replace", is_flag=True, help="Overwrite a summary that a person has edited.")
@_models
@prints_output
def synthesize(kb: Path | None, **options: Any) -> Output:
    """Sum up a project's claims, on TOPIC or on all, in a page that cites them."""
    from assay.cli.kb import views

    summary = kb_flags.knowledge(kb).synthesize(**options)
    return Output(summary, views.summed_up(summary))


@click.command()
@kb_flags.folder
@flags.limit("The most new dossiers to write.")
@_models
@prints_output
def mine(kb: Path | None, **options: Any) -> Output:
    """Write a dossier on each lesson that recurs in two or more projects."""
    from assay.cli.kb import views

    mined = kb_flags.knowledge(kb).mine(**options)
    return Output(mined, views.mined(mined), mined.exit_code, mined.problems)


@click.command()
@click.argument("dossier")
@click.option(
    "--as",
    "type",
    type=click.Choice(["pattern", "anti-pattern"]),
    help="By default, what the dossier proposes.",
)
@click.option("--scope", default="global", show_default=True, help="Or domain:NAME, project:NAME.")
@click.option("--title", help="Your own wording of the lesson.")
@click.option("--approve", is_flag=True, help="You have read the dossier, and approve it.")
@click.option("--by", metavar="NAME", help="Who approves, for the record.")
@kb_flags.folder
@_models
@prints_output
def promote(kb: Path | None, **options: Any) -> Output:
    """Make a dossier a pattern or an anti-pattern, on your approval."""
    knowledge = kb_flags.knowledge(kb)
    page = knowledge.promote(**options)
    document = {key: getattr(page, key) for key in ("id", "type", "scope", "title", "path")}
    line = f"Wrote the {page.type} {knowledge.folder / (page.path or '')}."
    return Output(document | {"dossier": page.cites[0]}, [line])
