"""A suite, whatever format it came from."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path

from msgspec import Struct

from assay.core.config import Alias, Config
from assay.evals.cases.case import Case
from assay.evals.cases.classify import Classes
from assay.evals.examples.reading import LabelledRows
from assay.ledger.queries import CaseKey
from assay.ledger.records import SuiteRules


class Pace(Struct, frozen=True):
    """How gently a suite's servers must be asked. -j overrides `at_once`."""

    at_once: int | None = None
    pause: float = 0  # Seconds after each call.


class ProgramHistory(Struct, frozen=True):
    """How the programs of a suite ran when a tape, or a stored run, was made."""

    models: tuple[str, ...]  # Those that they were observed on.
    has_unobserved: bool


class LoadedSuite(Struct):
    rules: SuiteRules
    defaults: Case
    cases: Iterable[Case]  # Can be walked once.
    files: set[Path]  # Those that it names; complete once the cases have been walked.
    aliases: dict[str, Alias] = {}  # Models that it defines itself.
    only: Container[CaseKey] | None = None  # For a caller that picks jobs one by one.
    classes: Classes | None = None
    examples: LabelledRows | None = None
    # For a format that applies --model and --judge-model itself. The plan calls it first, with
    # those and the project's config, and it fills in this suite.
    complete: Callable[["LoadedSuite", tuple[str, ...], str | None, Config], None] | None = None
    warnings: list[str] = []
    pace: Pace | None = None
    outputs: list[Path] = []  # Files that it wants its run written to.
    program_history: ProgramHistory | None = None
