"""`assay eval behavior`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags

if TYPE_CHECKING:
    from assay.core.observer import Observer
    from assay.knowledge.store.base import KnowledgeBase
    from assay.qualify.evaluation import Evaluation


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
def behavior(
    base: "KnowledgeBase",
    observer: "Observer",
    paths: tuple[Path, ...],
    distractors: int,
    llm: bool,
    repeats: int | None,
    model: str | None,
) -> "Evaluation":
    """Check that manifests deliver the right knowledge, and that it changes answers.

    PATHS are YAML fixtures, or folders of them. By default it runs the shipped ones, and yours in
    knowledge/fixtures/. --model defaults to the role `default`.
    """
    from assay.qualify.bases import require_if_named
    from assay.qualify.behavior.evaluation import Behavior
    from assay.qualify.behavior.fixtures import fixtures_to_run
    from assay.runtime.session import reference_for

    if (model or repeats) and not llm:
        raise click.UsageError("--model and --repeats go with --llm.")
    require_if_named(base)
    return Behavior(
        base,
        fixtures_to_run(paths, base.folder),
        distractors=distractors,
        reference=reference_for(base.config, model, "default") if llm else None,
        repeats=repeats or 3,
    )
