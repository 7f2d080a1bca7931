"""Flags that the `kb` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags

if TYPE_CHECKING:
    from assay.knowledge.store.base import KnowledgeBase


def _project_name(context: click.Context, flag: click.Parameter, name: str | None) -> str | None:
    # An unset shell variable gives an empty name, which must not turn private text global.
    if name is not None and (not name.strip() or not name.isprintable() or set(name) & {":", ","}):
        raise click.BadParameter("Give the project's name alone, as in --project payroll.")
    return name and name.strip()


folder = click.option(
    "--kb",
    "folder",
    type=flags.FOLDER,
    metavar="DIR",
    help="The folder of pages. By default, knowledge/ beside assay.toml.",
)
project = click.option(
    "--project", "-p", metavar="NAME", callback=_project_name, help="The project that this is for."
)


def open_base(folder: Path | None) -> "KnowledgeBase":
    from assay.core.config import load_config
    from assay.knowledge.store.base import KnowledgeBase

    return KnowledgeBase(load_config(), folder)
