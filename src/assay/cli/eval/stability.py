"""`assay eval stability`."""

from typing import TYPE_CHECKING

import click

from assay.cli.common import flags
from assay.cli.eval import flags as eval_flags

if TYPE_CHECKING:
    from assay.core.observer import Observer
    from assay.knowledge.store.base import KnowledgeBase
    from assay.qualify.evaluation import Evaluation


def _several(context: click.Context, flag: click.Parameter, written: str | None) -> list[str]:
    names = [name.strip() for name in (written or "").split(",") if name.strip()]
    if written is not None and len(set(names)) < 2:
        raise click.BadParameter("Name two or more different models, as in --models A,B.")
    return names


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
def stability(
    base: "KnowledgeBase",
    observer: "Observer",
    skip_llm: bool,
    model: str | None,
    models: list[str],
    judge: bool,
    judge_model: str | None,
    model_chars: int,
) -> "Evaluation":
    """Check that manifests, the index and extracted claims come out the same each time.

    It runs on your knowledge, or on the built-in fixtures if you have none. The models default to
    the roles `compiler` and `local`.
    """
    from assay.qualify.bases import require_if_named
    from assay.qualify.stability.evaluation import Stability
    from assay.qualify.stability.panel import Panel

    named = [model, *models] if model else models
    if skip_llm and (named or judge or judge_model):
        raise click.UsageError("--skip-llm calls no model. Leave it out, or the models and judge.")
    if judge and not (judge_model := judge_model or base.config.role("judge")):
        raise click.UsageError("Pass --judge-model, or set `judge` under [roles] in assay.toml.")
    require_if_named(base)
    panel = None if skip_llm else Panel.of(base.config, named, judge_model)
    return Stability(base, panel, model_chars)
