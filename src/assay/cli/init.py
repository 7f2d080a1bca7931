"""`assay init`."""

import sys
from pathlib import Path

import click

from assay.cli.common import flags
from assay.cli.common.output import Output, prints_output


@click.command()
@click.argument("path", type=flags.PATH, default="suite.yaml")
@flags.model
@click.option("--yes", "-y", is_flag=True, help="Take the first model on offer without asking.")
@prints_output
def init(path: Path, model: str | None, yes: bool) -> Output:
    """Write a starter suite."""
    import shlex

    from assay.cli.common.console import Console
    from assay.core.config import load_config
    from assay.core.files.writing import refuse_overwrite, replacing
    from assay.core.threads import block_on
    from assay.evals.formats.starter import DEMONSTRATION_MODEL, models_on_offer, starter_suite
    from assay.models.references import check_reference

    if path.is_dir() or not path.suffix:
        path /= "suite.yaml"
    refuse_overwrite(path, "Name another file: assay init other.yaml")
    config = load_config()
    offered = [model] if model else block_on(models_on_offer(config))
    check_reference(offered[0], config)
    choice = 1
    if len(offered) > 1:
        for number, reference in enumerate(offered, 1):
            Console().notice(f"  {number}. {reference}")
        if sys.stdin.isatty() and not yes:
            numbers = click.IntRange(1, len(offered))
            choice = click.prompt("Which model?", default=1, type=numbers, err=True)
    chosen = offered[choice - 1]
    with replacing(path) as file:
        file.write(starter_suite(chosen))
    lines = [f"Wrote {path}, for {chosen}."]
    if chosen == DEMONSTRATION_MODEL:
        lines.append("That is a small model for trying Assay out. --model chooses a better one.")
    lines.append(f"Next: assay run {shlex.quote(str(path))}")
    return Output({"path": path, "model": chosen, "offered": offered}, lines)
