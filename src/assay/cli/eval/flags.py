"""What the `eval` commands share: their flags, and the run that follows them."""

import shlex
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from assay.cli.common import flags
from assay.cli.common.runs import report_run
from assay.cli.kb import flags as kb_flags

if TYPE_CHECKING:
    from assay.core.observer import Observer
    from assay.evals.results.run import RunResult
    from assay.qualify.evaluation import Evaluation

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


def evaluation(make: Callable[..., "Evaluation"]) -> Callable[..., None]:
    """Makes a command of a function that returns an evaluation.

    The function gets its own flags, the user's knowledge as `base`, and an `observer`.
    """

    @wraps(make)
    def command(
        folder: Path | None,
        yes: bool,
        concurrency: int | None,
        allow_offline: bool,
        record: bool,
        replay: bool,
        junit: Path | None,
        html: Path | None,
        as_json: bool,
        **own: Any,
    ) -> None:
        from assay.core.threads import block_on
        from assay.models.tapes.files import tape_mode
        from assay.qualify.log import append_entry
        from assay.qualify.running import evaluate
        from assay.runtime.session import Setup

        tape, base = tape_mode(record, replay), kb_flags.open_base(folder)
        details: dict[str, Any] = {}

        def start(observer: "Observer") -> "RunResult":
            made = make(base=base, observer=observer, **own)
            setup = Setup(
                observer=observer,
                config=base.config,
                yes=yes,
                concurrency=concurrency,
                tape_mode=tape,
            )
            result = block_on(evaluate(made, setup, allow_offline))
            details.update(made.details())
            if record:
                append_entry(base, result, _to_reproduce(own, list(result.record.models)))
            return result

        report_run(start, junit, html, as_json, details)

    shared = [kb_flags.folder, flags.yes, flags.concurrency, flags.allow_offline]
    shared += [flags.record, flags.replay, flags.junit, flags.html, flags.as_json]
    return flags.with_flags(command, shared)


def _to_reproduce(given: dict[str, Any], used: list[str]) -> str:
    """The command as it was typed, with the models that roles supplied, since roles change."""
    words = ["assay", *sys.argv[1:]]
    if used and not (given.get("model") or given.get("models")):
        words += ["--models", ",".join(used)] if len(used) > 1 else ["--model", *used]
    return shlex.join(words)
