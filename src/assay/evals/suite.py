"""A suite, whatever format it came from."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path

from msgspec import Struct

from assay.core.config import Alias
from assay.evals.cases.case import Case
from assay.evals.cases.classify import Classes
from assay.evals.examples.reading import Examples
from assay.ledger.queries import CaseKey
from assay.ledger.records import SuiteRules
from assay.models.references import ModelSpec


class LoadedSuite(Struct):
    rules: SuiteRules
    defaults: Case
    cases: Iterable[Case]  # Can be walked once.
    files: set[Path]  # Those that it names; complete once the cases have been walked.
    aliases: dict[str, Alias] = {}  # Models that it defines itself.
    only: Container[CaseKey] | None = None  # For a caller that picks jobs one by one.
    classes: Classes | None = None
    examples: Examples | None = None
    vet_model: Callable[[ModelSpec], None] | None = None  # May refuse one that --model names.
