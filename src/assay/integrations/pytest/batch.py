"""All the selected cases as one run, so that each model loads once and each tape has one writer."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import pytest
from msgspec import Struct, structs

from assay.core.errors import AssayError
from assay.core.files.writing import write_json_file
from assay.core.threads import block_on
from assay.evals.formats.discovery import load_suites
from assay.evals.running.runner import run_suites
from assay.evals.suite import LoadedSuite
from assay.integrations.pytest import SHARED_FOLDER
from assay.integrations.pytest.options import in_pytests_words, read_flags
from assay.integrations.pytest.verdicts import Key, Verdict, verdicts_of
from assay.ledger.runs import new_run

# The jobs that are wanted of each file; None for all of them.
Wanted = dict[Path, set[Key] | None]


class _Report(Struct):
    verdicts: list[tuple[Key, Verdict]] = []
    refusal: str = ""  # Why there was no run.


class Batch(NamedTuple):
    verdicts: dict[Key, Verdict]
    refusal: str

    def verdict(self, key: Key) -> Verdict:
        missing = self.refusal or "This case did not run. Was its suite edited after collection?"
        return self.verdicts.get(key) or Verdict("fail", missing)


def run_batch(config: pytest.Config, wanted: Wanted) -> Batch:
    shared = getattr(config, "workerinput", {}).get(SHARED_FOLDER)
    report = _run_once(config, wanted, Path(shared)) if shared else _run(config, wanted)
    return Batch(dict(report.verdicts), report.refusal)


def _run_once(config: pytest.Config, wanted: Wanted, folder: Path) -> _Report:
    """Under xdist, the first worker to reach a case runs them all, and the rest read its report."""
    from filelock import FileLock

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shared = folder / "verdicts.json"
    with FileLock(folder / "lock"):
        if not shared.exists():
            write_json_file(shared, _run(config, wanted))
    return msgspec.json.decode(shared.read_bytes(), type=_Report)


def _run(config: pytest.Config, wanted: Wanted) -> _Report:
    setup, selection = read_flags(config)

    def suites() -> Iterator[LoadedSuite]:
        for path, keys in wanted.items():
            yield from (
                structs.replace(suite, only=keys)
                for suite in load_suites([path], setup.config.root)
            )

    record = new_run("run", paths=[str(path.resolve()) for path in wanted])
    try:
        result = block_on(run_suites(setup, suites(), selection, record))
    except AssayError as error:
        return _Report(refusal=in_pytests_words(str(error)))
    for warning in result.record.warnings:
        setup.observer.notice(warning)
    require_server = config.getoption("assay_require_server")
    return _Report(list(verdicts_of(result, require_server=require_server)))
