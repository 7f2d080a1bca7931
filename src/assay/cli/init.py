"""`assay init`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

import assay
from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("path", type=flags.PATH, default="suite.yaml")
@flags.model
@click.option("--yes", "-y", is_flag=True, help="Take the first model on offer without asking.")
@prints_output
def init(path: Path, model: str | None, yes: bool) -> Output:
    """Write a starter suite.

    PATH defaults to suite.yaml. Without --model, it offers the models that it finds.
    """
    import shlex

    from assay.cli.common.console import Console
    from assay.evals.formats.starter import DEMONSTRATION_MODEL

    def choose(offered: Sequence[str]) -> str:
        for number, reference in enumerate(offered, 1):
            Console().notice(f"  {number}. {reference}")
        if yes or not sys.stdin.isatty():
            return offered[0]
        numbers = click.IntRange(1, len(offered))
        choice: int = click.prompt("Which model?", default=1, type=numbers, err=True)
        return offered[choice - 1]

    written = assay.init(path, model=model, choose=choose)
    lines = [f"Wrote {written.path}, for {written.model}."]
    if written.model == DEMONSTRATION_MODEL:
        lines.append("That is a small model for trying Assay out. --model chooses a better one.")
    lines.append(f"Next: assay run {shlex.quote(str(written.path))}")
    return Output(written, lines)
