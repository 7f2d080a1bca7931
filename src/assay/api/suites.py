"""Running suites from Python."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import Annotated, Any, TypedDict, Unpack

import msgspec

from assay.api.arguments import (
    Concurrency,
    Count,
    PathLike,
    Texts,
    check_flags,
    errors_explained,
    public,
    several,
)
from assay.api.notebook import observer_or_default
from assay.api.results import ComparisonResult, RunResult
from assay.core.config import Config, load_config
from assay.core.errors import InputError
from assay.core.garbage import collecting_seldom
from assay.core.observer import Observer
from assay.core.threads import block_on
from assay.evals.comparison.cases import compare_sides
from assay.evals.comparison.sides import find_sides
from assay.evals.formats.discovery import load_suites
from assay.evals.formats.python import Suite
from assay.evals.regrading import regrade_run
from assay.evals.results.comparison import Comparison
from assay.evals.results.slices import variables_in
from assay.evals.running.options import RunOptions, Selection
from assay.evals.running.runner import run_suites
from assay.evals.suite import LoadedSuite
from assay.ledger.database import Ledger
from assay.ledger.records import Tier
from assay.ledger.runs import new_run
from assay.models.tapes.files import tape_mode
from assay.runtime.session import Setup


class SelectionFlags(TypedDict, total=False):
    """What of the suites runs, and on which models."""

    model: Texts
    judge_model: str
    repeats: Annotated[int, range(1, 100_001)]
    tier: Tier | Sequence[Tier]
    include_quarantined: bool
    profile: str
    keyword: Texts
    concurrency: Concurrency
    yes: bool


class RunFlags(SelectionFlags, total=False):
    """The flags of `assay run`."""

    limit: Count
    by: Texts
    race: bool
    changed: bool
    stop_early: bool
    record: bool
    replay: bool
    resume: bool
    allow_offline: bool
    ray: str
    baseline: str | RunResult


_REPEATABLE = {"model": "models", "tier": "tiers", "keyword": "keywords", "by": "by"}


def read_flags(
    flags: Mapping[str, Any], observer: Observer | None, config: Config | None = None
) -> tuple[Setup, Selection, RunOptions]:
    check_flags(flags, RunFlags)
    fields: dict[str, Any] = {}
    for name, value in flags.items():
        if value is not None and name in _REPEATABLE:
            fields[_REPEATABLE[name]] = tuple(dict.fromkeys(several(value)))
        elif value is not None:
            fields[name] = value.name if isinstance(value, RunResult) else value
    fields["tape"] = tape_mode(fields.get("record", False), fields.get("replay", False))
    if fields["tape"] == "record" and (flags.get("resume") or flags.get("changed")):
        raise InputError("--record needs every call, so it cannot go with --resume or --changed.")
    setup = Setup(
        observer=observer_or_default(observer),
        config=config or load_config(),
        yes=fields.get("yes", False),
        concurrency=fields.get("concurrency"),
    )
    if address := fields.get("ray"):
        from assay.api.ray_cluster import cluster_opener

        setup = replace(setup, opener=cluster_opener(address))
    return setup, msgspec.convert(fields, Selection), msgspec.convert(fields, RunOptions)


def _loaded(sources: Sequence[PathLike | Suite], project: Path) -> Iterator[LoadedSuite]:
    yield from load_suites([Path(s) for s in sources if not isinstance(s, Suite)], project)
    yield from (source.load(project) for source in sources if isinstance(source, Suite))


async def run_async(
    *suites: PathLike | Suite, observer: Observer | None = None, **options: Unpack[RunFlags]
) -> RunResult:
    """`run`, for a coroutine."""
    if not suites or not all(isinstance(each, str | os.PathLike | Suite) for each in suites):
        raise InputError(
            "Give each Suite, suite file or folder as an argument: run(a, b), or run(*paths)."
        )
    # The garbage of a user's code may be large, as tensors are.
    has_callables = any(isinstance(each, Suite) and each.has_callables for each in suites)
    collecting = nullcontext() if has_callables else collecting_seldom()
    with errors_explained(RunFlags.__annotations__), collecting:
        setup, selection, rest = read_flags(options, observer)
        paths = [str(Path(each).resolve()) for each in suites if not isinstance(each, Suite)]
        loaded, record = _loaded(suites, setup.config.root), new_run("run", paths=paths)
        loaded, kept = tee(loaded)
        result = RunResult.of(await run_suites(setup, loaded, selection, record, rest))
        for path in dict.fromkeys(path for suite in kept for path in suite.outputs):
            from assay.api.requested_outputs import write_requested

            write_requested(path, result, setup.observer)
        return result


def run(
    *suites: PathLike | Suite, observer: Observer | None = None, **options: Unpack[RunFlags]
) -> RunResult:
    """Run suites, files and folders. A failing suite is a result, not an exception."""
    calls_back = any(isinstance(each, Suite) for each in suites)
    return block_on(run_async(*suites, observer=observer, **options), calls_back=calls_back)


@public
def regrade(
    run: str | RunResult | None = None,
    *suites: PathLike | Suite,
    model: str | None = None,
    judge_model: str | None = None,
    observer: Observer | None = None,
    yes: bool = False,
) -> RunResult:
    """Grade the stored answers of a run, by default the latest, by `suites` or else its files."""
    setup = Setup(observer=observer_or_default(observer), yes=yes)
    name = run.name if isinstance(run, RunResult) else run
    loaded = _loaded(suites, setup.config.root) if suites else None
    work = regrade_run(setup, name, model, judge_model, loaded)
    return RunResult.of(block_on(work, calls_back=bool(suites)))


@public
def compare(a: str | RunResult, b: str | RunResult, *, by: Texts | None = None) -> Comparison:
    """Hold B against A. Each is a run, a model, a prompt, or `RUN@MODEL` or `RUN@PROMPT`."""
    names = [side.name if isinstance(side, RunResult) else side for side in (a, b)]
    folders = [side.state_dir for side in (a, b) if isinstance(side, RunResult)]
    with Ledger(folders[0] if folders else load_config().state_dir, create=False) as ledger:
        comparison = compare_sides(ledger, *find_sides(ledger, *names), by=variables_in(by))
    return ComparisonResult.of(comparison)
