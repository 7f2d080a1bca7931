"""What can go wrong: exceptions, the causes of an ungraded sample, and exit codes."""

import warnings
from collections.abc import Iterable
from enum import IntEnum, StrEnum
from typing import Any

ADD_YES = "Run the same command again and add --yes to agree."


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    NOTHING_RAN = 4
    PAUSED = 10
    INTERRUPTED = 130


class Cause(StrEnum):
    """Why a sample could not be graded."""

    CONTEXT_OVERFLOW = "context_overflow"
    OUTPUT_TRUNCATED = "output_truncated"
    REASONING_EXHAUSTED = "reasoning_exhausted"
    INCOMPLETE_REPLY = "incomplete_reply"
    EMPTY_REPLY = "empty_reply"
    SCHEMA_IGNORED = "schema_ignored"
    TOOL_CALL_LEAKED = "tool_call_leaked"
    INVALID_DECISION = "invalid_decision"
    TARGET_ERROR = "target_error"

    UNREACHABLE = "unreachable"
    MODEL_MISSING = "model_missing"
    AUTH = "auth"
    UNSUPPORTED = "unsupported"
    TIMEOUT = "timeout"
    RATE_LIMITED = "rate_limited"
    SERVER_ERROR = "server_error"
    BAD_REPLY = "bad_reply"
    CHECK_ERROR = "check_error"
    JUDGE_UNQUALIFIED = "judge_unqualified"
    JUDGE_UNSURE = "judge_unsure"
    TAPE_MISSING = "tape_missing"
    TAPE_MISMATCH = "tape_mismatch"
    NO_TEST_INPUT = "no_test_input"
    NOT_STORED = "not_stored"
    MODEL_NOT_CALLED = "model_not_called"
    CANCELLED = "cancelled"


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
