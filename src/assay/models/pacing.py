"""How many calls are under way, how long each may take, and when one is tried again."""

import asyncio
import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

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


class _Attempt(Struct, eq=False):
    """Its clock restarts when a call ahead of it ends: it may have been queued."""

    timeout: asyncio.Timeout
    seconds: float
    waiting_since: float


class _Deadlines:
    """The attempts under way. They share one timer, since setting one is dear and few expire."""

    def __init__(self) -> None:
        self._attempts: list[_Attempt] = []
        self._timer: asyncio.TimerHandle | None = None
        self._next_check = math.inf

    def begin(self, timeout: asyncio.Timeout, seconds: float) -> _Attempt:
        attempt = _Attempt(timeout, seconds, time.monotonic())
        self._attempts.append(attempt)
        if (due := attempt.waiting_since + seconds) < self._next_check:
            self._check_at(due)
        return attempt

    def restart_those_behind(self, attempt: _Attempt) -> None:
        now = time.monotonic()
        for behind in self._attempts[self._attempts.index(attempt) + 1 :]:
            behind.waiting_since = now

    def end(self, attempt: _Attempt) -> None:
        self._attempts.remove(attempt)
        if not self._attempts:  # The next may come on another loop.
            self._check_at(math.inf)

    def _check_at(self, moment: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._next_check = None, moment
        if moment < math.inf:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(moment - time.monotonic(), self._check)

    def _check(self) -> None:
        now, next_check = time.monotonic(), math.inf
        for attempt in self._attempts:
            if (due := attempt.waiting_since + attempt.seconds) > now:
                next_check = min(next_check, due)
            elif attempt.timeout.when() is None:
                attempt.timeout.reschedule(asyncio.get_running_loop().time())
        self._check_at(next_check)


class Pacer:
    """Paces the calls to one model. It halves their number when the server says it is busy."""

    def __init__(self, label: str, limit: int, observer: Observer) -> None:
        self._label = label
        self._observer = observer
        self._ceiling = limit
        self._limit = float(limit)
        self._admitted = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._deadlines = _Deadlines()
        self._paused_until = 0.0
        self._failures_in_a_row = 0

    async def attempt(self, call: Callable[[], Awaitable[T]], seconds: float) -> T:
        """Make one call when there is room, within its deadline."""
        await self._admit()
        try:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            async with asyncio.timeout(None) as timeout:
                attempt = self._deadlines.begin(timeout, seconds)
                try:
                    result = await call()
                    self._deadlines.restart_those_behind(attempt)
                finally:
                    self._deadlines.end(attempt)
        except TimeoutError:
            detail = f"No complete reply came within {seconds:g} s."
            raise CallError(Cause.TIMEOUT, detail, transient=True) from None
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
