"""`assay eval stability`."""

from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags


def _several(context: click.Context, flag: click.Parameter, written: str | None) -> list[str]:
    # A lone empty name stands for an empty flag, so that it is refused as too few.
    return [] if written is None else written.replace(",", " ").split() or [""]


@click.command()
@eval_flags.skip_llm
@flags.model
@click.option("--models", metavar="A,B", callback=_several, help="Compare these models.")
@click.option(
    "--judge", is_flag=True, help="Have a judge settle near misses. --judge-model implies it."
)
@flags.judge_model
@eval_flags.model_chars(2_000, of="the sources")
@eval_flags.evaluation
def stability(**options: Any) -> "assay.RunResult":
    """Check that manifests, the index and extracted claims come out the same each time.

    It runs on your knowledge, or on the built-in fixtures if you have none. The models default to
    the roles `compiler` and `local`.
    """
    return assay.evaluate_stability(**options)
