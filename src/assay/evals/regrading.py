"""Grading a run's stored answers again."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from assay.core.errors import InputError, likely_meant
from assay.evals.formats.discovery import load_suites
from assay.evals.results.run import StoredRun
from assay.evals.running.options import Selection
from assay.evals.running.runner import run_suites
from assay.evals.suite import LoadedSuite, ProgramHistory
from assay.ledger.database import Ledger
from assay.ledger.moves import follow_project, own_copy
from assay.ledger.runs import find_run, new_run
from assay.runtime.session import Setup


async def regrade_run(
    setup: Setup,
    name: str | None,
    model: str | None,
    judge: str | None,
    suites: Iterable[LoadedSuite] | None = None,
) -> StoredRun:
    """Apply the suites' present checks to a run's stored answers, as a new run."""
    with Ledger(setup.config.state_dir, create=False) as ledger:
        follow_project(ledger, setup.config.root)
        original = find_run(ledger, name, of_suites=True)
        paths = [own_copy(ledger, setup.config.root, Path(path)) for path in original.paths]
    if not original.suites:
        raise InputError(f"The run {original.name} holds no answers to grade.")
    if suites is None and not (original.paths and all(suite.path for suite in original.suites)):
        raise InputError(
            f"The run {original.name} has no suite file whose checks could change. If its suite "
            "is written in Python, call assay.regrade(run, suite)."
        )
    options = original.options | {"changed": False, "tape": None}
    if judge:
        options["judge_model"] = judge
    if model:
        if model not in original.models:
            advice = likely_meant(model, original.models)
            raise InputError(f"The run {original.name} has no answers of {model}. {advice}")
        options |= {"models": [model], "race": False}
    selection = msgspec.convert(options, Selection)
    for path in paths:
        if not path.is_relative_to(setup.config.root.resolve()):
            setup.observer.notice(f"The checks are those of {path}, outside this project.")
    stored = StoredRun(setup.config.state_dir, original)
    suites = _as_they_ran(suites or load_suites(paths, setup.config.root), stored)
    record = new_run("regrade", paths=[*map(str, paths)])
    return await run_suites(setup, suites, selection, record, answers_of=original)


def _as_they_ran(suites: Iterable[LoadedSuite], original: StoredRun) -> Iterator[LoadedSuite]:
    for suite in suites:
        if then := original.summary.suites.get(suite.rules.name):
            has_unobserved = any(model is None for model, _ in then.columns)
            suite.program_history = ProgramHistory(then.rules.observed, has_unobserved)
        yield suite
