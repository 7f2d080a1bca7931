"""`assay kb review`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common.output import Output, prints_output
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.knowledge.rules.review import RuleReview


@click.command()
@click.argument("names", metavar="[ID | SOURCE]...", nargs=-1)
@click.option("--accept", is_flag=True, help="Accept the named rules, so that they bind agents.")
@click.option("--reject", is_flag=True, help="Turn the named rules down, for good.")
@click.option("--all", is_flag=True, help="Accept or reject every rule that waits.")
@click.option("--list", "only_list", is_flag=True, help="List the waiting rules, and ask nothing.")
@click.option(
    "--as",
    "type",
    type=click.Choice(["decision", "constraint", "anti-pattern", "pattern"]),
    help="Accept the rules as this type instead of the proposed one.",
)
@click.option("--title", help="Accept one rule in these words of your own.")
@click.option("--by", metavar="NAME", help="Record this name as the one who accepted.")
@kb_flags.project
@kb_flags.folder
@prints_output
def review(names: tuple[str, ...], only_list: bool, kb: Path | None, **options: Any) -> Output:
    """Accept or reject the rules that ingest found and that agents proposed.

    At a terminal it asks about each. Elsewhere it lists them, unless you say --accept or --reject.
    """
    done = kb_flags.knowledge(kb).review(*names, ask=not only_list, **options)
    return Output(done.document(), _lines(done))


def _lines(done: "RuleReview") -> Iterator[str]:
    from assay.knowledge.rules.review import described

    if not (done.accepted or done.rejected):
        for page in done.waiting:
            yield from described(page)
    yield from (f"Accepted: {page.title}" for page in done.accepted)
    yield from (f"Rejected: {page.title}" for page in done.rejected)
    counts = ", ".join(
        f"{len(pages):,} {outcome}" for outcome, pages in vars(done).items() if pages
    )
    yield f"Rules: {counts}." if counts else "No rule waits for review."
    if done.waiting:
        yield "Decide at a terminal, or with `assay kb review ID... --accept` or `--reject`."
