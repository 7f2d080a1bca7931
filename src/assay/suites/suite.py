"""A suite, whatever format it came from."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from assay.ledger.records import SuiteRules
from assay.suites.cases import Case


class Suite(Struct):
    rules: SuiteRules
    defaults: Case
    cases: Iterable[Case]  # Can be walked once.
    files: set[Path]  # Those that it names; complete once the cases have been walked.
