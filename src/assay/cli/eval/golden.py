"""`assay eval golden`."""

from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags
from assay.cli.kb import flags as kb_flags


@click.command()
@click.option(
    "--sources",
    type=flags.PATH,
    metavar="PATH",
    help="Your own labelled sources, a YAML file or a folder, instead of the shipped ones.",
)
@kb_flags.project
@flags.model
@eval_flags.evaluation
def golden(**options: Any) -> "assay.RunResult":
    """Try a model at extracting claims, and record the outcome in assay.lock.

    It reads sources whose facts are known. Only a model that has passed may mine and promote.
    --model defaults to the role `compiler`, or to the one that extracts for --project.
    """
    return assay.evaluate_golden(**options)
