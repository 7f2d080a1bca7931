"""`assay eval behavior`."""

from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags


@click.command()
@click.argument("paths", nargs=-1, type=flags.EXISTING_PATH)
@click.option(
    "--distractors",
    type=click.IntRange(0, 100_000),
    default=0,
    metavar="N",
    help="Surround each fixture with this many pages on other subjects.",
)
@click.option("--llm", is_flag=True, help="Also ask a model, with and without the manifest.")
@flags.count("--repeats", most=1000, help="Pairs of answers to each question. By default, 3.")
@flags.model
@eval_flags.evaluation
def behavior(paths: tuple[Path, ...], **options: Any) -> "assay.RunResult":
    """Check that manifests deliver the right knowledge, and that it changes answers.

    PATHS are YAML fixtures, or folders of them. By default it runs the shipped ones, and yours in
    knowledge/fixtures/. --model defaults to the role `default`.
    """
    return assay.evaluate_behavior(*paths, **options)
