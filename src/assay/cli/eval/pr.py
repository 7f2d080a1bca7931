"""`assay eval pr`."""

import re
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags


@click.command()
@click.option("--repo", metavar="OWNER/NAME", help="A repository on GitHub, fetched with gh.")
@click.option(
    "--from-git",
    type=flags.EXISTING_FOLDER,
    metavar="PATH",
    help="A local repository, whose history is replayed instead.",
)
@click.option("--prs", multiple=True, metavar="N...", help="The numbers of merged requests.")
# An option cannot take several words, so the numbers after the first arrive as arguments.
@click.argument("more_prs", nargs=-1, metavar="")
@flags.count("--auto", help="The latest N, without dependency bumps. By default, 10.")
@eval_flags.max_chars
@click.option("--llm", is_flag=True, help="Also have a model ingest each request's discussion.")
@eval_flags.model_chars(1_000, of="each discussion")
@flags.model
@eval_flags.evaluation
def pr(prs: tuple[str, ...], more_prs: tuple[str, ...], **options: Any) -> "assay.RunResult":
    """Replay merged pull requests against the knowledge that predates each.

    The figure after ingesting a request's own discussion is labelled as leaked. Your checkout and
    your own knowledge are left as they are. --model defaults to the role `compiler`.
    """
    words = " ".join(prs + more_prs).replace(",", " ").split()
    if more_prs and not prs:
        raise click.UsageError("Choose the requests in one way: with --prs N... or --auto N.")
    if prs and not (words and all(re.fullmatch("#?[0-9]{1,9}", word) for word in words)):
        raise click.UsageError("--prs takes the numbers of pull requests, as in --prs 12 15 20.")
    return assay.evaluate_pr(prs=[int(word.lstrip("#")) for word in words], **options)
