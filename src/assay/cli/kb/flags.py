"""Flags that the `kb` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags

if TYPE_CHECKING:
    from assay.api.knowledge.base import Knowledge

folder = click.option(
    "--kb",
    type=flags.FOLDER,
    metavar="DIR",
    help="The folder of pages. By default, knowledge/ beside assay.toml.",
)
project = click.option("--project", "-p", metavar="NAME", help="The project that this is for.")


def knowledge(folder: Path | None) -> "Knowledge":
    from assay.api.knowledge.base import open_knowledge
    from assay.cli.common.console import Console

    return open_knowledge(folder, observer=Console())
