"""`assay eval golden`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.core.observer import Observer
    from assay.knowledge.store.base import KnowledgeBase
    from assay.qualify.evaluation import Evaluation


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
def golden(
    base: "KnowledgeBase",
    observer: "Observer",
    sources: Path | None,
    project: str | None,
    model: str | None,
) -> "Evaluation":
    """Try a model at extracting claims, and record the outcome in assay.lock.

    It reads sources whose facts are known. Only a model that has passed may mine and promote.
    --model defaults to the role `compiler`, or to the one that extracts for --project.
    """
    from assay.qualify.golden.evaluation import Golden
    from assay.qualify.golden.sources import read_sources, shipped_sources
    from assay.runtime.privacy.projects import Privacy
    from assay.runtime.session import reference_for

    labelled = read_sources(sources) if sources else shipped_sources()
    privacy = Privacy(base.config)
    role = "local" if privacy.is_private(project) else privacy.project(project).extract
    return Golden(base, reference_for(base.config, model, role), labelled, project)
