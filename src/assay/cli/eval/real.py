"""`assay eval real`."""

from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags


@click.command()
@click.option(
    "--repo",
    default="https://github.com/fastapi/fastapi",
    show_default=True,
    metavar="PATH_OR_URL",
    help="A folder, a tar or zip archive such as a source distribution, or a git URL.",
)
@click.option(
    "--probes",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Your own tasks, in YAML, each with the file that should answer it.",
)
@eval_flags.max_chars
@eval_flags.model_chars(4_000, of="the slice")
@eval_flags.skip_llm
@flags.model
@eval_flags.evaluation
def real(**options: Any) -> "assay.RunResult":
    """Build a throwaway base from a real repository's docs, and probe it.

    Pages cut from the docs, a model's claims and symbols are each reported apart.
    Your own knowledge is left as it is. --model defaults to the role `compiler`.
    """
    return assay.evaluate_real(**options)
