"""Assay: a model's output is a proposal, and evidence decides.

PYTEST_DONT_REWRITE: the package holds a pytest plugin, but no test's assertions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assay.core.version import VERSION as __version__

if TYPE_CHECKING:
    from assay import solve, testing
    from assay.api.agent import AgentResult, choose_recipe, run_agent
    from assay.api.doctor import diagnose, ensure_models, list_models, model_profile, tune_engine
    from assay.api.evaluations import (
        evaluate_behavior,
        evaluate_golden,
        evaluate_pr,
        evaluate_real,
        evaluate_stability,
    )
    from assay.api.extraction import ExtractResult, extract, extraction_job, settle_fields
    from assay.api.jobs import SolveJob, audit_job, code_job, generate_audit, score_audit, task_job
    from assay.api.judging import critique, grounded, qualify_judge
    from assay.api.knowledge.base import Knowledge, open_knowledge
    from assay.api.model import ModelClient, model
    from assay.api.outputs import RunReport, export, report, write_report
    from assay.api.project import init, list_runs
    from assay.api.pruning import prune
    from assay.api.results import RunResult, load_run
    from assay.api.showing import CaseTrace, Trace, show
    from assay.api.skills import ask, ask_async, precook
    from assay.api.status import status
    from assay.api.suites import compare, regrade, run, run_async
    from assay.api.tapes import list_tapes, promote_tapes
    from assay.api.watching import accept_baselines, baselines, trend, watch_cycle, watch_suites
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
    from assay.evals.formats.python import Suite
    from assay.evals.results.comparison import Comparison, Gate
    from assay.evals.results.decision import Decision
    from assay.integrations.serving.server import Server, serve
    from assay.ledger.records import CaseRecord, SampleRecord
    from assay.models.records import Reply
    from assay.skills.asking import NoVerifiedAnswer, SkillAnswer
    from assay.watch.cycle_report import CycleResult

# Names are imported on first use, so that the command starts quickly.
_HOMES = {
    "assay.api.agent": ("AgentResult", "choose_recipe", "run_agent"),
    "assay.api.doctor": (
        "diagnose",
        "ensure_models",
        "list_models",
        "model_profile",
        "tune_engine",
    ),
    "assay.api.evaluations": (
        "evaluate_behavior",
        "evaluate_golden",
        "evaluate_pr",
        "evaluate_real",
        "evaluate_stability",
    ),
    "assay.api.extraction": ("ExtractResult", "extract", "extraction_job", "settle_fields"),
    "assay.api.jobs": (
        "SolveJob",
        "audit_job",
        "code_job",
        "generate_audit",
        "score_audit",
        "task_job",
    ),
    "assay.api.judging": ("critique", "grounded", "qualify_judge"),
    "assay.api.knowledge.base": ("Knowledge", "open_knowledge"),
    "assay.api.model": ("ModelClient", "model"),
    "assay.api.outputs": ("RunReport", "export", "report", "write_report"),
    "assay.api.project": ("init", "list_runs"),
    "assay.api.pruning": ("prune",),
    "assay.api.results": ("RunResult", "load_run"),
    "assay.api.showing": ("CaseTrace", "Trace", "show"),
    "assay.api.skills": ("ask", "ask_async", "precook"),
    "assay.api.status": ("status",),
    "assay.api.suites": ("compare", "regrade", "run", "run_async"),
    "assay.api.tapes": ("list_tapes", "promote_tapes"),
    "assay.api.watching": ("accept_baselines", "baselines", "trend", "watch_cycle", "watch_suites"),
    "assay.core.errors": (
        "AssayError",
        "CallError",
        "Cause",
        "ExitCode",
        "InputError",
        "LedgerError",
        "Outage",
    ),
    "assay.core.observer": ("Observer",),
    "assay.evals.checks.base": ("Answer", "Check"),
    "assay.evals.formats.python": ("Suite",),
    "assay.evals.results.comparison": ("Comparison", "Gate"),
    "assay.evals.results.decision": ("Decision",),
    "assay.integrations.serving.server": ("Server", "serve"),
    "assay.ledger.records": ("CaseRecord", "SampleRecord"),
    "assay.models.records": ("Reply",),
    "assay.skills.asking": ("NoVerifiedAnswer", "SkillAnswer"),
    "assay.watch.cycle_report": ("CycleResult",),
}
_PACKAGES = ("solve", "testing")

__all__ = [
    "AgentResult",
    "Answer",
    "AssayError",
    "CallError",
    "CaseRecord",
    "CaseTrace",
    "Cause",
    "Check",
    "Comparison",
    "CycleResult",
    "Decision",
    "ExitCode",
    "ExtractResult",
    "Gate",
    "InputError",
    "Knowledge",
    "LedgerError",
    "ModelClient",
    "NoVerifiedAnswer",
    "Observer",
    "Outage",
    "Reply",
    "RunReport",
    "RunResult",
    "SampleRecord",
    "Server",
    "SkillAnswer",
    "SolveJob",
    "Suite",
    "Trace",
    "__version__",
    "accept_baselines",
    "ask",
    "ask_async",
    "audit_job",
    "baselines",
    "choose_recipe",
    "code_job",
    "compare",
    "critique",
    "diagnose",
    "ensure_models",
    "evaluate_behavior",
    "evaluate_golden",
    "evaluate_pr",
    "evaluate_real",
    "evaluate_stability",
    "export",
    "extract",
    "extraction_job",
    "generate_audit",
    "grounded",
    "init",
    "list_models",
    "list_runs",
    "list_tapes",
    "load_run",
    "model",
    "model_profile",
    "open_knowledge",
    "precook",
    "promote_tapes",
    "prune",
    "qualify_judge",
    "regrade",
    "report",
    "run",
    "run_agent",
    "run_async",
    "score_audit",
    "serve",
    "settle_fields",
    "show",
    "solve",
    "status",
    "task_job",
    "testing",
    "trend",
    "tune_engine",
    "watch_cycle",
    "watch_suites",
    "write_report",
]


def _import(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"assay.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'assay' has no attribute {name!r}")


if not TYPE_CHECKING:  # Or a type checker would accept any misspelt name.
    __getattr__ = _import


def __dir__() -> list[str]:
    return list(__all__)
