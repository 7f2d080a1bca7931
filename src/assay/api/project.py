"""Starting a project, and looking after its runs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from assay.api.arguments import Count, PathLike, public
from assay.core.config import load_config
from assay.core.files.writing import refuse_overwrite, replacing
from assay.core.threads import block_on
from assay.ledger.database import Ledger
from assay.reports.run_list import run_rows


class StarterSuite(Struct, frozen=True):
    path: Path
    model: str
    offered: list[str]


@public
def init(
    path: PathLike = "suite.yaml",
    *,
    model: str | None = None,
    choose: Callable[[Sequence[str]], str] = lambda offered: offered[0],
) -> StarterSuite:
    """Write a starter suite, for `model` or for the one that `choose` picks of those at hand."""
    from assay.evals.formats.starter import models_on_offer, starter_suite
    from assay.models.references import check_reference

    file = Path(path)
    if file.is_dir() or not file.suffix:
        file /= "suite.yaml"
    refuse_overwrite(file, "Name another file: assay init other.yaml")
    config = load_config()
    offered = [model] if model else block_on(models_on_offer(config))
    check_reference(offered[0], config)
    chosen = choose(offered) if len(offered) > 1 else offered[0]
    with replacing(file) as out:
        out.write(starter_suite(chosen))
    return StarterSuite(file, chosen, offered)


@public
def list_runs(limit: Count = 20) -> list[dict[str, Any]]:
    """The latest runs, newest first."""
    with Ledger(load_config().state_dir, create=False) as ledger:
        return run_rows(ledger, limit)
