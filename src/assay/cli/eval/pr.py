"""`assay eval pr`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags

if TYPE_CHECKING:
    from assay.core.observer import Observer
    from assay.knowledge.store.base import KnowledgeBase
    from assay.qualify.evaluation import Evaluation

_LATEST = 10
_MOST = 200


def _numbers(written: tuple[str, ...]) -> tuple[int, ...]:
    words = " ".join(written).replace(",", " ").split()
    if written and not (words and all(re.fullmatch("#?[0-9]{1,9}", word) for word in words)):
        raise click.UsageError("--prs takes the numbers of pull requests, as in --prs 12 15 20.")
    if len(words) > _MOST:
        raise click.UsageError(f"--prs takes at most {_MOST} numbers.")
    return tuple(dict.fromkeys(int(word.lstrip("#")) for word in words))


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
@flags.count(
    "--auto", most=_MOST, help=f"The latest N, without dependency bumps. By default, {_LATEST}."
)
@eval_flags.max_chars
@click.option("--llm", is_flag=True, help="Also have a model ingest each request's discussion.")
@eval_flags.model_chars(1_000, of="each discussion")
@flags.model
@eval_flags.evaluation
def pr(
    base: "KnowledgeBase",
    observer: "Observer",
    repo: str | None,
    from_git: Path | None,
    prs: tuple[str, ...],
    more_prs: tuple[str, ...],
    auto: int | None,
    **options: Any,
) -> "Evaluation":
    """Replay merged pull requests against the knowledge that predates each.

    The figure after ingesting a request's own discussion is labelled as leaked. Your checkout and
    your own knowledge are left as they are. --model defaults to the role `compiler`.
    """
    from assay.qualify.pr.evaluation import PrOptions, PullRequests

    if not (place := repo or from_git) or (repo and from_git):
        raise click.UsageError("Name one repository: with --repo OWNER/NAME or --from-git PATH.")
    if (more_prs and not prs) or (prs and auto):
        raise click.UsageError("Choose the requests in one way: with --prs N... or --auto N.")
    if options["model"] and not options["llm"]:
        raise click.UsageError("--model goes with --llm.")
    chosen = PrOptions(
        repo=place, numbers=_numbers(prs + more_prs), auto=auto or _LATEST, **options
    )
    return PullRequests(base, chosen, observer)
