"""From a suite file to its cases, which stream."""

import pickle
import weakref
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

from msgspec import structs

from assay.core.errors import InputError
from assay.core.files.place import Place
from assay.core.files.rows import holds_only_rows
from assay.core.files.scalars import as_text
from assay.core.files.yaml_reader import read_yaml
from assay.evals.cases.case import Case, inherit, read_share
from assay.evals.cases.classify import WrittenClassify, read_classes
from assay.evals.cases.keys import WrittenBudget, WrittenSuite, read_keys
from assay.evals.cases.prompts import MessageTemplate
from assay.evals.cases.reading import CaseReader
from assay.evals.examples.reading import read_examples
from assay.evals.folder import Folder
from assay.evals.suite import LoadedSuite
from assay.ledger.records import SuiteRules

_SPOOL_IN_MEMORY = 8 * 2**20


def _spool(items: Iterator[Any]) -> Callable[[], Iterator[Any]]:
    """Set inline cases aside, since the keys that they inherit may stand below them."""
    file = SpooledTemporaryFile(_SPOOL_IN_MEMORY)  # noqa: SIM115
    sizes = array("Q")

    def replay() -> Iterator[Any]:
        with file:
            file.seek(0)
            for size in sizes:
                yield pickle.loads(file.read(size))

    weakref.finalize(replay, file.close)  # For a suite that is refused before its cases are read.
    sizes.extend(file.write(pickle.dumps(item)) for item in items)
    return replay


def load_suite(path: Path, project: Path) -> LoadedSuite:
    if holds_only_rows(path):
        raise InputError(f"{path} holds cases. Name it under `cases:` in a suite, and run that.")
    return build_suite(read_yaml(path, streams={"cases": _spool}), Place(path), project)


def build_suite(document: Any, place: Place, project: Path) -> LoadedSuite:
    if not isinstance(document, dict):
        raise place.error("A suite is a mapping with `prompt` and `cases`. See `assay init`.")
    written = read_keys(document, WrittenSuite, place)
    folder = Folder(place.path.parent, project)
    defaults = inherit(Case(place=place), written, place, folder)
    budget = (place / "budget").read(written.budget, WrittenBudget)
    share = 1 if written.min_cases_passed is None else written.min_cases_passed
    rules = SuiteRules(
        name=place.path.stem if written.name is None else as_text(written.name),
        path=str(place.path),
        group=None if written.profile is None else as_text(written.profile),
        min_cases_passed=str(read_share(share, place / "min_cases_passed")),
        prompts=[name for name in defaults.prompts or () if name is not None],
        tape=written.tape,
        max_tokens=budget.tokens,
        max_calls=budget.calls,
    )
    classify = None
    if written.classify is not None:
        classify = (place / "classify").read(written.classify, WrittenClassify)
        truth = MessageTemplate("assistant", classify.truth, place / "classify" / "truth")
        defaults = structs.replace(defaults, truth=truth)
    read_cases = partial(CaseReader(defaults, folder).cases, written.cases, place / "cases")
    suite = LoadedSuite(rules, defaults, read_cases(), folder.files)
    if written.examples is not None:
        suite.examples = read_examples(written.examples, defaults, place / "examples", folder)
    if classify:
        is_a_file = isinstance(written.cases, str | dict)  # Other cases can be read only once.
        suite.cases = suite.cases if is_a_file else list(suite.cases)
        cases = read_cases() if is_a_file else suite.cases
        examples = suite.examples.rows if suite.examples else []
        suite.classes = read_classes(classify, cases, examples, place / "classify")
        rules.labels, rules.bars = suite.classes.labels, classify.bars(place / "classify")
        if rules.bars and written.min_cases_passed is None:
            rules.min_cases_passed = "0"
    return suite
