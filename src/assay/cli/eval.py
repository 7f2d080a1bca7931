"""`assay eval` and its commands."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

import assay
from assay.cli.common import flags
from assay.cli.common.groups import ByQuestion
from assay.cli.common.runs import report_run
from assay.cli.kb import flags as kb_flags

_QUESTIONS = {
    "May this model write knowledge?": ("eval:golden", "eval:stability"),
    "Does the right knowledge arrive, and does it help?": (
        "eval:behavior",
        "eval:real",
        "eval:pr",
    ),
}


@click.group(cls=ByQuestion, questions=_QUESTIONS)
def eval() -> None:
    """Prove that a model may write knowledge, and that knowledge helps.

    Each evaluation is a suite, with its ledger, reports, trends and tapes. --record also adds an
    entry to the knowledge base's log.md.
    """


_skip_llm = click.option("--skip-llm", is_flag=True, help="Do only what needs no model.")
_max_chars = flags.count(
    "--max-chars",
    default=500_000,
    most=50_000_000,
    help="The size of the slice of documents, in characters.",
)


def _model_chars(default: int, of: str) -> flags.Flag:
    text = f"About how many characters of {of} a model reads."
    return flags.count("--model-chars", default=default, most=50_000_000, help=text)


def _evaluation(start: Callable[..., "assay.RunResult"]) -> Callable[..., None]:
    """Makes a command of a function that takes `EvaluationFlags` and returns a run."""

    @wraps(start)
    def command(junit: Path | None, html: Path | None, as_json: bool, **options: Any) -> None:
        report_run(lambda console: start(observer=console, **options), junit, html, as_json)

    shared = [kb_flags.folder, flags.yes, flags.concurrency, flags.allow_offline]
    shared += [flags.record, flags.replay, flags.junit, flags.html, flags.as_json]
    return flags.with_flags(command, shared)


@click.command()
@click.option(
    "--sources",
    type=flags.PATH,
    metavar="PATH",
    help="Your own labelled sources, a YAML file or a folder, instead of the shipped ones.",
)
@kb_flags.project
@flags.model
@_evaluation
def golden(**options: Any) -> "assay.RunResult":
    """Try a model at extracting claims, and record the outcome in assay.lock.

    It reads sources whose facts are known. Only a model that has passed may mine and promote.
    --model defaults to the role `compiler`, or to the one that extracts for --project.
    """
    return assay.evaluate_golden(**options)


def _several(context: click.Context, flag: click.Parameter, written: str | None) -> list[str]:
    # A lone empty name stands for an empty flag, so that it is refused as too few.
    return [] if written is None else written.replace(",", " ").split() or [""]


@click.command()
@_skip_llm
@flags.model
@click.option("--models", metavar="A,B", callback=_several, help="Compare these models.")
@click.option(
    "--judge", is_flag=True, help="Have a judge settle near misses. --judge-model implies it."
)
@flags.judge_model
@_model_chars(2_000, of="the sources")
@_evaluation
def stability(**options: Any) -> "assay.RunResult":
    """Check that manifests, the index and extracted claims come out the same each time.

    It runs on your knowledge, or on the built-in fixtures if you have none. The models default to
    the roles `compiler` and `local`.
    """
    return assay.evaluate_stability(**options)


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
@_evaluation
def behavior(paths: tuple[Path, ...], **options: Any) -> "assay.RunResult":
    """Check that manifests deliver the right knowledge, and that it changes answers.

    PATHS are YAML fixtures, or folders of them. By default it runs the shipped ones, and yours in
    knowledge/fixtures/. --model defaults to the role `default`.
    """
    return assay.evaluate_behavior(*paths, **options)


@click.command()
@click.option(
    "--repo",
    default="https://github.com/fastapi/fastapi",
    show_default=True,
    metavar="PATH_OR_URL",
    help="A folder, a tar or zip archive such as a source distribution, or a git URL.",
)
@click.option(
    "--probes",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Your own tasks, in YAML, each with the file that should answer it.",
)
@_max_chars
@_model_chars(4_000, of="the slice")
@_skip_llm
@flags.model
@_evaluation
def real(**options: Any) -> "assay.RunResult":
    """Build a throwaway base from a real repository's docs, and probe it.

    Pages cut from the docs, a model's claims and symbols are each reported apart.
    Your own knowledge is left as it is. --model defaults to the role `compiler`.
    """
    return assay.evaluate_real(**options)


@click.command()
@click.option("--repo", metavar="OWNER/NAME", help="A repository on GitHub, fetched with gh.")
@click.option(
    "--from-git",
    type=flags.EXISTING_FOLDER,
    metavar="PATH",
    help="A local repository, whose history is replayed instead.",
)
@click.option("--prs", multiple=True, metavar="N...", help="The numbers of merged requests.")
# An option cannot take several words, so the numbers after the first arrive as arguments.
@click.argument("more_prs", nargs=-1, metavar="")
@flags.count("--auto", help="The latest N, without dependency bumps. By default, 10.")
@_max_chars
@click.option("--llm", is_flag=True, help="Also have a model ingest each request's discussion.")
@_model_chars(1_000, of="each discussion")
@flags.model
@_evaluation
def pr(prs: tuple[str, ...], more_prs: tuple[str, ...], **options: Any) -> "assay.RunResult":
    """Replay merged pull requests against the knowledge that predates each.

    The figure after ingesting a request's own discussion is labelled as leaked. Your checkout and
    your own knowledge are left as they are. --model defaults to the role `compiler`.
    """
    words = " ".join(prs + more_prs).replace(",", " ").split()
    if more_prs and not prs:
        raise click.UsageError("Choose the requests in one way: with --prs N... or --auto N.")
    if prs and not (words and all(re.fullmatch("#?[0-9]{1,9}", word) for word in words)):
        raise click.UsageError("--prs takes the numbers of pull requests, as in --prs 12 15 20.")
    return assay.evaluate_pr(prs=[int(word.lstrip("#")) for word in words], **options)
