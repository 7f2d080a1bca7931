"""The ledger's rows. Each field is a column of the same name."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from assay.core.encoding import to_json_text
from assay.core.errors import NOT_PASSING, Cause

Outcome = Literal["pass", "fail", "error", "skip"]
Tier = Literal["smoke", "stable", "live-flaky", "quarantined"]
Source = Literal["live", "tape", "reused", "regraded"]
Bar = Literal["accuracy", "macro_f1", "precision", "recall"]
Moment = Annotated[float, Meta(ge=0, le=1e11)]  # Seconds since 1970; any other value is damage.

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

    @property
    def answering_seconds(self) -> float:
        return self.seconds - (self.load_seconds or 0)

    def add(self, other: "Usage") -> None:
        for name in self.__struct_fields__:
            if (amount := getattr(other, name)) is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)


class ToolCall(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: Any  # A mapping; or the text as it came, when that was not JSON.
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name}({to_json_text(self.arguments)})"


def text_or_calls(text: str, tool_calls: tuple[ToolCall, ...]) -> str:
    """A reply that only calls tools is written as those calls, one a line."""
    return text or "\n".join(map(str, tool_calls))


class EarlierTurn(Struct, frozen=True, omit_defaults=True):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    seconds: float = 0.0


class TranscriptEntry(Struct, frozen=True, omit_defaults=True):
    role: str
    text: str
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool: str = ""  # For the role `tool`: the one whose result this is.


class CheckResult(Struct, omit_defaults=True, gc=False):
    check: str
    outcome: Outcome
    expected: str
    reason: str = ""
    score: float | None = None
    cause: Cause | None = None
    confidence: float | None = None  # A judge's, in its verdict.
    hits: tuple[int, int] | None = None  # Markers found, of how many.
    rank: int | None = None  # Of the first expected passage that was retrieved; 0 if none was.
    among: str = ""  # The passages that it was looked for in.
    near_miss: bool = False  # It failed only on emphasis or letter case.
    hard: bool = False  # A failure that no tier and no threshold excuses.
    label: str | None = None  # For `classify`: the one that the answer is, if it is any.


class ExampleUse(Struct, kw_only=True):
    rows: int
    picked: Literal["meaning", "spelling", "fixed"]
    overlap: int = 0  # Cases that are among the examples too.
    lacked_model: bool = False  # It would have been by meaning, with the embedding model.


class SuiteRules(Struct, kw_only=True):
    """What deciding a suite needs, so that a stored run can be read without its files."""

    name: str
    path: str
    group: str | None = field(default=None, name="profile")
    min_cases_passed: str = "1"  # A fraction, kept as text so that it stays exact.
    models: list[str] = []
    prompts: list[str] = []
    max_tokens: int | None = None
    max_calls: int | None = None
    planned: int = 0
    quarantined: int = 0
    partial: bool = False  # Only some of its cases were selected.
    sampled: tuple[int, int] | None = None  # The cases that --limit chose, and of how many.
    race_rounds: int = 0  # With --race, the most that there could have been...
    race_planned: int = 0  # ...and what `planned` was before the race left cases out.
    fills_tags: bool = False  # Its tags hold values of variables, and are pruned with those.
    skill: bool = False
    tape: Literal["record", "replay"] | None = None
    labels: tuple[str, ...] = ()
    bars: dict[Bar, float] = {}  # The least that each model and prompt must score on the labels.
    examples: ExampleUse | None = None
    observed: tuple[str, ...] = ()  # The models that its programs' calls were led to.


class ModelRecord(Struct, kw_only=True):
    identity: str
    verified: bool
    server: str
    server_version: str | None = None
    as_judge: str | None = None  # If it is one, the fingerprint of its weights and settings.


class RunRecord(Struct, kw_only=True):
    number: int | None = None
    name: str
    command: str
    started: Moment
    finished: Moment | None = None
    exit_code: int | None = None
    paths: list[str] = []
    options: dict[str, Any] = {}
    plan: str = ""
    suites: list[SuiteRules] = []
    models: dict[str, ModelRecord] = {}
    counts: dict[str, int] = {}
    warnings: list[str] = []
    assay_version: str

    @property
    def partial_suites(self) -> set[str]:
        return {suite.name for suite in self.suites if suite.partial}

    @property
    def is_resumable(self) -> bool:
        return bool(self.plan) and self.command not in ("watch", "regrade")


class CaseContent(Struct, frozen=True, array_like=True, gc=False):
    """Digests of a case that has no id of its own. None depends on its row's number."""

    own: str  # Its variables and own prompt. Empty in runs from before the ledger's format 3.
    sent: str  # What its model or target is sent.
    request: str  # That, with the target's code.
    grading: str


class Predictions(Struct, omit_defaults=True, gc=False):
    """What the samples of a case with `classify` came to."""

    truth: str
    # Each one's label, or None if it is outside the labels, and its confidence, if known.
    answers: tuple[tuple[str | None, float | None], ...] = ()
    errors: int = 0  # Samples with no answer.
    nearest: str | None = None  # The vote of its examples.

    @property
    def samples(self) -> int:
        return len(self.answers) + self.errors


class CaseRecord(Struct, kw_only=True, gc=False):
    """A case with one prompt on one model, and the tally of its samples."""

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
    content: CaseContent | None = None
    greedy: bool = False  # Asked at temperature 0, or with `top_k: 1`.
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
    breached: bool = False  # A hard check failed.
    extra_passed: int = 0  # Of samples drawn after the outcome was settled, to test a baseline.
    extra_trials: int = 0
    score: float | None = None
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    predictions: Predictions | None = None

    @property
    def graded(self) -> int:
        return self.passed + self.failed

    @property
    def trials(self) -> int:
        """The samples that say something of the model: the denominator of a pass rate."""
        return self.graded + self.model_errors


class SampleRecord(Struct, kw_only=True, gc=False):
    """One repeat of a case: its request, its answer and the verdict of each check."""

    run: int
    position: int
    repeat: int
    seed: int
    at: Moment
    outcome: Outcome | None = None
    cause: Cause | None = None
    detail: str = ""
    score: float | None = None
    finish: str | None = None
    usage: Usage
    checks: tuple[CheckResult, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    earlier_turns: tuple[EarlierTurn, ...] = ()
    transcript: tuple[TranscriptEntry, ...] = ()  # Of a conversation or a tool loop.
    evidence: dict[str, Any] | None = None  # What a target saw happen, for its own checks.
    output: str = ""
    reasoning: str = ""
    request: str = ""
    pruned: bool = False
    answered_by: str = ""  # The server's name for the model, where it is not the one asked for.
    confidence: float | None = None  # For `classify`: the probability of its label among them.

    @property
    def parts(self) -> dict[str, Any]:
        """What a program returned beside its answer, such as the passages that it retrieved."""
        return self.evidence.get("parts", {}) if self.evidence else {}

    @property
    def is_trial(self) -> bool:
        """Whether it says something of the answer, and not of the surroundings."""
        return self.outcome in ("pass", "fail") or self.cause in NOT_PASSING


class Event(Struct):
    number: int | None
    run: int
    position: int | None
    repeat: int | None
    at: Moment
    kind: str
    data: dict[str, Any]
