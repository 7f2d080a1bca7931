"""How many calls are under way, how long each may take, and when one is tried again."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

from assay.core.errors import CallError, Cause
from assay.core.observer import Observer
from assay.models.backends.refusals import Busy

T = TypeVar("T")

ATTEMPTS = 4
ATTEMPTS_WHEN_BUSY = 6
ATTEMPTS_AFTER_TIMEOUT = 2
FIRST_WAIT = 0.25
LONGEST_WAIT = 300.0
# Once this many calls in a row have spent all their attempts, the server is down, not unlucky.
# Later calls get one attempt each until one succeeds, so that a large run still ends soon.
_FAILURES_THAT_END_RETRIES = 3

_SIZE_IN_NAME = re.compile(r"(?<![\w.])(?:(\d+)x)?(\d+(?:\.\d+)?)([bm])(?![a-z])")


def default_deadline(parameters: int | None, name: str) -> float:
    """240 s up to 8B parameters, 600 s from 14B or if the size is unknown, and a line between."""
    if parameters is None:
        size = _SIZE_IN_NAME.search(name.lower().replace("_", "-"))
        if not size:
            return 600.0
        parameters = int(int(size[1] or 1) * float(size[2]) * (1e9 if size[3] == "b" else 1e6))
    billions = min(max(round(parameters / 1e9), 8), 14)
    return 240.0 + (billions - 8) * 60


class _Attempt:
    """One attempt. Its clock restarts when a call ahead of it ends: it may have been queued."""

    __slots__ = ("_seconds", "_timeout", "timer", "waiting_since")

    def __init__(self, seconds: float, timeout: asyncio.Timeout) -> None:
        self._seconds = seconds
        self._timeout = timeout
        self.waiting_since = time.monotonic()
        self.timer = asyncio.get_running_loop().call_later(seconds, self._check)

    def _check(self) -> None:
        loop = asyncio.get_running_loop()
        left = self.waiting_since + self._seconds - time.monotonic()
        if left > 0:
            self.timer = loop.call_later(left, self._check)
        else:
            self._timeout.reschedule(loop.time())


class Pacer:
    """Paces the calls to one model. It halves their number when the server says it is busy."""

    def __init__(self, label: str, limit: int, observer: Observer) -> None:
        self._label = label
        self._observer = observer
        self._ceiling = limit
        self._limit = float(limit)
        self._admitted = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._attempts: list[_Attempt] = []
        self._paused_until = 0.0
        self._failures_in_a_row = 0

    async def attempt(self, call: Callable[[], Awaitable[T]], seconds: float) -> T:
        """Make one call when there is room, within its deadline."""
        await self._admit()
        try:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            result = await self._within_deadline(call, seconds)
        except Busy:
            self._limit = max(1.0, min(self._limit, self._admitted / 2))
            raise
        else:
            self._failures_in_a_row = 0
            self._limit = min(self._ceiling, self._limit + 0.25 / self._limit)
            return result
        finally:
            self._release()

    async def wait_to_retry(self, error: CallError, attempts: int) -> bool:
        """Wait, aloud, if another attempt is due after `attempts` failed ones."""
        if not error.transient:
            return False
        allowed = ATTEMPTS_WHEN_BUSY if isinstance(error, Busy) else ATTEMPTS
        if error.cause is Cause.TIMEOUT:
            allowed = ATTEMPTS_AFTER_TIMEOUT
        wait = FIRST_WAIT * 2 ** (attempts - 1) if error.retry_after is None else error.retry_after
        if wait > LONGEST_WAIT:
            error.detail += f" It asks for a wait of {wait:,.0f} s, which is too long to sit out."
            return False
        if error.retry_after is not None:
            self._paused_until = max(self._paused_until, time.monotonic() + wait)
        if self._failures_in_a_row >= _FAILURES_THAT_END_RETRIES:
            allowed = 2 if isinstance(error, Busy) else 1  # A busy server is at least alive.
        if attempts >= allowed:
            self._failures_in_a_row += 1
            return False
        self._observer.notice(
            f"{self._label}: {error.cause}. Waiting {wait:.3g} s before attempt "
            f"{attempts + 1} of {allowed}."
        )
        await asyncio.sleep(wait)
        return True

    async def _within_deadline(self, call: Callable[[], Awaitable[T]], seconds: float) -> T:
        try:
            async with asyncio.timeout(None) as timeout:
                attempt = _Attempt(seconds, timeout)
                self._attempts.append(attempt)
                try:
                    result = await call()
                    now = time.monotonic()
                    for behind in self._attempts[self._attempts.index(attempt) + 1 :]:
                        behind.waiting_since = now
                    return result
                finally:
                    attempt.timer.cancel()
                    self._attempts.remove(attempt)
        except TimeoutError:
            detail = f"No complete reply came within {seconds:g} s."
            raise CallError(Cause.TIMEOUT, detail, transient=True) from None

    async def _admit(self) -> None:
        if self._admitted < int(self._limit) and not self._waiting:
            self._admitted += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._release()
            raise

    def _release(self) -> None:
        self._admitted -= 1
        while self._waiting and self._admitted < int(self._limit):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._admitted += 1
                turn.set_result(None)
