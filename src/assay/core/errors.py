"""What can go wrong: exceptions, the causes of an ungraded sample, and exit codes."""

import warnings
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import Any

ADD_YES = "Run the same command again and add --yes to agree."


class ExitCode(IntEnum):
    """Every command ends with one of these. Where several apply, the first wins."""

    BAD_INPUT = 2
    """The command or one of its files is wrong, and nothing was called."""
    INTERRUPTED = 130
    """The command was interrupted. The results so far are kept."""
    FAILED = 1
    """A suite or a gate failed, a gate refused, or a job is stuck."""
    UNDECIDED = 3
    """Errors leave the result undecided."""
    PAUSED = 10
    """The job is paused. Run the same command to resume it."""
    NOTHING_RAN = 4
    """Nothing ran, or cases were skipped because no server answered."""
    PASSED = 0
    """It passed."""


class Cause(StrEnum):
    """Why a sample could not be graded."""

    CONTEXT_OVERFLOW = "context_overflow"
    """The prompt does not fit in the window, or the server cut it silently."""
    OUTPUT_TRUNCATED = "output_truncated"
    """The token budget or the window ended the answer or the tool call."""
    REASONING_EXHAUSTED = "reasoning_exhausted"
    """The model spent its token budget on thinking, and never began the answer."""
    INCOMPLETE_REPLY = "incomplete_reply"
    """The reply broke off, or ended for a reason such as `content_filter`."""
    EMPTY_REPLY = "empty_reply"
    """The reply holds nothing, or reasoning alone."""
    SCHEMA_IGNORED = "schema_ignored"
    """The reply does not fit the schema that the call asked for."""
    TOOL_CALL_LEAKED = "tool_call_leaked"
    """A tool call came back as text, or too garbled to use."""
    INVALID_DECISION = "invalid_decision"
    """Assay asked the model for a decision twice, and could read neither reply."""
    TARGET_ERROR = "target_error"
    """Your target crashed."""

    UNREACHABLE = "unreachable"
    """No server answered. Cases skip if it never did, and are errors if it was lost later."""
    MODEL_MISSING = "model_missing"
    """The server lacks the model, or answered with another."""
    AUTH = "auth"
    """The server refused the key, or its certificate's issuer is not in `SSL_CERT_FILE`."""
    UNSUPPORTED = "unsupported"
    """The model or its server cannot honour a setting."""
    TIMEOUT = "timeout"
    """The call ran past its deadline."""
    RATE_LIMITED = "rate_limited"
    """The server still asked for fewer calls after the retries."""
    SERVER_ERROR = "server_error"
    """The server still reported an error after the retries."""
    BAD_REPLY = "bad_reply"
    """What the server sent is not a model's reply."""
    CHECK_ERROR = "check_error"
    """Your check crashed on the answer, or gave no verdict."""
    JUDGE_UNQUALIFIED = "judge_unqualified"
    """The judge has not passed calibration."""
    JUDGE_UNSURE = "judge_unsure"
    """The judge stayed in doubt."""
    TAPE_MISSING = "tape_missing"
    """There is no tape to replay."""
    TAPE_MISMATCH = "tape_mismatch"
    """The tape has no recording of this request."""
    NO_TEST_INPUT = "no_test_input"
    """A skill has no input to be tested with, so it is skipped."""
    NOT_STORED = "not_stored"
    """`regrade` found no stored answer to this request."""
    MODEL_NOT_CALLED = "model_not_called"
    """Your program never called the model that it was given."""
    CANCELLED = "cancelled"
    """A client of `assay serve` hung up before its reply was whole."""


# The model, its prompt or the target is to blame for these.
MODEL_CAUSES = frozenset(
    {
        Cause.CONTEXT_OVERFLOW,
        Cause.OUTPUT_TRUNCATED,
        Cause.REASONING_EXHAUSTED,
        Cause.INCOMPLETE_REPLY,
        Cause.EMPTY_REPLY,
        Cause.SCHEMA_IGNORED,
        Cause.TOOL_CALL_LEAKED,
        Cause.INVALID_DECISION,
        Cause.TARGET_ERROR,
    }
)

# These count as not passing: a check mostly crashes or doubts on a bad answer, so leaving those out
# would raise the rate. Every other cause lies in the surroundings and enters no rate.
NOT_PASSING = MODEL_CAUSES | {Cause.CHECK_ERROR, Cause.JUDGE_UNSURE}

# A sample with one of these causes never got its answer, so its call is still missing.
UNANSWERED = (
    Cause.UNREACHABLE,
    Cause.MODEL_MISSING,
    Cause.AUTH,
    Cause.TIMEOUT,
    Cause.RATE_LIMITED,
    Cause.SERVER_ERROR,
    Cause.BAD_REPLY,
)

# HTTP statuses that speak of a service's state or of the caller's key, and not of the request.
OUTAGE_STATUSES = (401, 403, 408, 429, 502, 503, 504)


def worst_of(codes: Iterable[ExitCode]) -> ExitCode:
    """The exit code of a command whose parts ended with these."""
    first_wins = (ExitCode.FAILED, ExitCode.UNDECIDED, ExitCode.PAUSED, ExitCode.NOTHING_RAN)
    return min({*codes} & {*first_wins}, key=first_wins.index, default=ExitCode.PASSED)


def ended_by(cause: Cause | None, *, had_begun: bool) -> ExitCode:
    """With no server from the start, nothing ran. Any other fault leaves the result undecided."""
    never_reached = cause is Cause.UNREACHABLE and not had_begun
    return ExitCode.NOTHING_RAN if never_reached else ExitCode.UNDECIDED


class AssayError(Exception):
    """The root of every error that Assay raises. Its message is written for the user."""

    exit_code = ExitCode.UNDECIDED


class InputError(AssayError):
    """Bad usage or a bad file, found before anything was called."""

    exit_code = ExitCode.BAD_INPUT


class InputWarning(UserWarning):
    """A file was read, but perhaps not as its author meant."""


def warn_of_input(message: str) -> None:
    """It is shown once, however often the file is read."""
    warnings.warn(message, InputWarning, stacklevel=1)


class LedgerError(AssayError):
    """The ledger could not be read or written."""


class Outage(AssayError):
    """Raise it from a Python target or check when a service that it needs is down."""


def is_outage(error: BaseException) -> bool:
    """Whether a user's function raised `Outage`, or gave up on a service that is down.

    HTTP clients share no exception class, so their status is looked for where each keeps it.
    """
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain and not isinstance(link, AssertionError):
        chain.append(link)
        link = link.__cause__ or link.__context__
    return any(
        isinstance(link, Outage | ConnectionRefusedError)
        or getattr(holder, name, None) in OUTAGE_STATUSES
        for link in chain
        for holder in (link, getattr(link, "response", None))
        for name in ("status_code", "status")
    )


class CallError(AssayError):
    """A call, or the preparation for one, went wrong for a named cause."""

    def __init__(
        self,
        cause: Cause,
        detail: str,
        *,
        transient: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail
        self.transient = transient
        self.retry_after = retry_after

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.detail), self.__dict__


def install_command(requirement: str) -> str:
    """It names this Python, since the `pip` on the PATH may belong to another."""
    import shlex
    import sys
    from importlib.util import find_spec

    python = shlex.quote(sys.executable)
    if find_spec("pip"):
        return f'{python} -m pip install "{requirement}"'
    return f'uv pip install "{requirement}" --python {python}'  # uv's environments have no pip.


def missing_extra(feature: str, extra: str) -> InputError:
    command = install_command(f"assay-llm[{extra}]")
    return InputError(f"{feature} needs an extra. Install it: {command}")


def likely_meant(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or else lists them."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return "There are none to choose from."
    return f"Choose from: {', '.join(list(by_folded.values())[:40])}."
