"""The ledger's rows. Each field is a column of the same name."""

from typing import Any, Literal

from msgspec import Struct

from assay.errors import Cause

Outcome = Literal["pass", "fail", "error", "skip"]
Tier = Literal["smoke", "stable", "live-flaky", "quarantined"]
Source = Literal["live", "reused", "regraded"]

OUTCOMES: tuple[Outcome, ...] = ("pass", "fail", "error", "skip")


class Usage(Struct, omit_defaults=True, gc=False):
    """Tokens and timings. None means that the server did not say."""

    seconds: float = 0.0
    attempts: int = 0
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    load_seconds: float | None = None
    prompt_seconds: float | None = None
    output_seconds: float | None = None


class ToolCall(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: Any  # A mapping; or the text as it came, when that was not JSON.
    id: str = ""


class CheckResult(Struct, omit_defaults=True, gc=False):
    check: str
    outcome: Outcome
    expected: str
    reason: str = ""
    score: float | None = None
    cause: Cause | None = None


class SuiteRules(Struct, kw_only=True):
    """What deciding a suite needs, so that a stored run can be read without its files."""

    name: str
    path: str
    profile: str | None = None
    min_cases_passed: str = "1"  # A fraction, kept as text so that it stays exact.
    models: list[str] = []
    prompts: list[str] = []
    max_tokens: int | None = None
    max_calls: int | None = None
    planned: int = 0
    quarantined: int = 0


class ModelRecord(Struct, kw_only=True):
    identity: str
    verified: bool
    server: str
    server_version: str | None = None


class RunRecord(Struct, kw_only=True):
    number: int | None = None
    name: str
    command: str
    started: float
    finished: float | None = None
    exit_code: int | None = None
    paths: list[str] = []
    options: dict[str, Any] = {}
    plan: str = ""
    suites: list[SuiteRules] = []
    models: dict[str, ModelRecord] = {}
    counts: dict[str, int] = {}
    assay_version: str


class CaseRecord(Struct, kw_only=True, gc=False):
    run: int
    position: int
    suite: str
    id: str
    prompt: str | None
    model: str | None
    tier: Tier
    tags: tuple[str, ...]
    request_digest: str
    fingerprint: str
    grading_digest: str
    repeats: int
    needed: int
    source: Source = "live"
    origin_run: int | None = None  # For a reused case: where its samples are.
    origin_position: int | None = None
    outcome: Outcome | None = None
    cause: Cause | None = None
    passed: int = 0
    failed: int = 0
    errors: int = 0
    model_errors: int = 0  # Those of the errors that count as not passing.
    skipped: int = 0
    stopped_early: bool = False
    score: float | None = None
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0

    @property
    def graded(self) -> int:
        return self.passed + self.failed

    @property
    def trials(self) -> int:
        """The samples that say something of the model: the denominator of a pass rate."""
        return self.graded + self.model_errors


class SampleRecord(Struct, kw_only=True, gc=False):
    run: int
    position: int
    repeat: int
    seed: int
    at: float
    outcome: Outcome | None = None
    cause: Cause | None = None
    detail: str = ""
    score: float | None = None
    finish: str | None = None
    usage: Usage
    checks: tuple[CheckResult, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    output: str = ""
    reasoning: str = ""
    request: str = ""
