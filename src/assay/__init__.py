"""Assay: a model's output is a proposal, and evidence decides.

PYTEST_DONT_REWRITE: the package holds a pytest plugin, but no test's assertions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assay.core.version import VERSION as __version__

if TYPE_CHECKING:
    from assay.api.model import ModelClient, model
    from assay.api.results import RunResult, load_run
    from assay.api.skills import ask, ask_async
    from assay.api.suites import compare, regrade, run, run_async, write_report
    from assay.core.errors import (
        AssayError,
        CallError,
        Cause,
        ExitCode,
        InputError,
        LedgerError,
        Outage,
    )
    from assay.core.observer import Observer
    from assay.evals.checks.base import Answer, Check
    from assay.evals.comparison.records import Comparison, Gate
    from assay.evals.formats.python import Suite
    from assay.ledger.records import CaseRecord, SampleRecord
    from assay.models.records import Reply
    from assay.skills.asking import NoVerifiedAnswer, SkillAnswer

# Names are imported on first use, so that the command starts quickly.
_HOMES = {
    "assay.evals.comparison.records": ("Comparison", "Gate"),
    "assay.api.skills": ("ask", "ask_async"),
    "assay.evals.checks.base": ("Answer", "Check"),
    "assay.skills.asking": ("NoVerifiedAnswer", "SkillAnswer"),
    "assay.api.suites": ("compare", "regrade", "run", "run_async", "write_report"),
    "assay.core.errors": (
        "AssayError",
        "CallError",
        "Cause",
        "ExitCode",
        "InputError",
        "LedgerError",
        "Outage",
    ),
    "assay.ledger.records": ("CaseRecord", "SampleRecord"),
    "assay.core.observer": ("Observer",),
    "assay.api.results": ("RunResult", "load_run"),
    "assay.api.model": ("ModelClient", "model"),
    "assay.evals.formats.python": ("Suite",),
    "assay.models.records": ("Reply",),
}

__all__ = [
    "Answer",
    "AssayError",
    "CallError",
    "CaseRecord",
    "Cause",
    "Check",
    "Comparison",
    "ExitCode",
    "Gate",
    "InputError",
    "LedgerError",
    "ModelClient",
    "NoVerifiedAnswer",
    "Observer",
    "Outage",
    "Reply",
    "RunResult",
    "SampleRecord",
    "SkillAnswer",
    "Suite",
    "__version__",
    "ask",
    "ask_async",
    "compare",
    "load_run",
    "model",
    "regrade",
    "run",
    "run_async",
    "write_report",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'assay' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
