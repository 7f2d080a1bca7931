"""What a run has spent, by phase, and its bounds on steps, tokens and time."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from msgspec import Struct

from assay.agent.recipes import RunLimits
from assay.core.errors import Cause
from assay.models.records import Reply
from assay.runtime.session import Session

_CHARACTERS_PER_TOKEN = 4
_FLAGS = {"steps": "--max-steps", "tokens": "--token-budget", "time": "--time-budget"}


class Phase(Struct):
    """One node of one step."""

    step: str
    node: str
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


class LimitReached(Exception):
    """Ends the run, whatever a step's `on_error` says."""

    def __init__(self, limit: str, amount: str, cause: Cause = Cause.TARGET_ERROR) -> None:
        advice = f"Raise it with {_FLAGS[limit]}, or in the recipe's `limits`."
        super().__init__(f"The run reached its limit of {amount}. {advice}")
        self.limit = limit
        self.cause = cause


class UsageMeter:
    def __init__(self, session: Session, bounds: RunLimits) -> None:
        self._session = session
        self._bounds = bounds
        self._steps = 0
        self._unreported_tokens = 0
        self._deadline: asyncio.Timeout | None = None
        self.phases: dict[tuple[str, str], Phase] = {}

    def take_step(self) -> None:
        if self._steps >= self._bounds.steps:
            raise LimitReached("steps", f"{self._bounds.steps:,} steps")
        self._steps += 1

    def allow_for_silence(self, reply: Reply) -> None:
        """The bound on tokens holds on a server that counts none."""
        if reply.usage.prompt_tokens is None:
            self._unreported_tokens += len(reply.sent + reply.text) // _CHARACTERS_PER_TOKEN

    @contextmanager
    def phase(self, step: str, node: str) -> Iterator[None]:
        before = self._spent()
        if sum(before[1:]) + self._unreported_tokens >= self._bounds.tokens:
            raise LimitReached("tokens", f"{self._bounds.tokens:,} tokens")
        phase = self.phases.setdefault((step, node), Phase(step, node))
        try:
            yield
        finally:
            calls, read, written = (a - b for a, b in zip(self._spent(), before, strict=True))
            phase.calls += calls
            phase.prompt_tokens += read
            phase.output_tokens += written

    def _spent(self) -> tuple[int, int, int]:
        spent = self._session.spent
        return spent.attempts, spent.prompt_tokens or 0, spent.output_tokens or 0

    @asynccontextmanager
    async def clock(self) -> AsyncIterator[None]:
        seconds = self._bounds.seconds
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
        except TimeoutError:
            raise LimitReached("time", f"{seconds:g} seconds", Cause.TIMEOUT) from None
        finally:
            self._deadline = None

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """For time that is not the agent's: the user's, or a judge's calibration."""
        deadline, now = self._deadline, asyncio.get_running_loop().time
        if deadline is None or deadline.expired() or (end := deadline.when()) is None:
            yield
            return
        left = end - now()
        deadline.reschedule(None)
        try:
            yield
        finally:
            deadline.reschedule(now() + left)
