"""What the `eval` commands share: their flags, and the run that follows them."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.runs import report_run
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.api.results import RunResult

skip_llm = click.option("--skip-llm", is_flag=True, help="Do only what needs no model.")
max_chars = flags.count(
    "--max-chars",
    default=500_000,
    most=50_000_000,
    help="The size of the slice of documents, in characters.",
)


def model_chars(default: int, of: str) -> flags.Flag:
    text = f"About how many characters of {of} a model reads."
    return flags.count("--model-chars", default=default, most=50_000_000, help=text)


def evaluation(start: Callable[..., "RunResult"]) -> Callable[..., None]:
    """Makes a command of a function that takes `EvaluationFlags` and returns a run."""

    @wraps(start)
    def command(junit: Path | None, html: Path | None, as_json: bool, **options: Any) -> None:
        report_run(lambda console: start(observer=console, **options), junit, html, as_json)

    shared = [kb_flags.folder, flags.yes, flags.concurrency, flags.allow_offline]
    shared += [flags.record, flags.replay, flags.junit, flags.html, flags.as_json]
    return flags.with_flags(command, shared)
