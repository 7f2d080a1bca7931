"""Crossing between blocking and async code."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from concurrent.futures import Future
from contextlib import AsyncExitStack
from contextvars import ContextVar
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


_Calls = SimpleQueue[Callable[[], None] | None]
_caller: ContextVar[_Calls | None] = ContextVar("caller", default=None)


def _settle(result: Future[T], work: Callable[[], T], caught: type[BaseException]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work())
        except caught as error:
            result.set_exception(error)


def _in_daemon_thread(work: Callable[[], T]) -> Future[T]:
    result: Future[T] = Future()
    threading.Thread(target=_settle, args=(result, work, BaseException), daemon=True).start()
    return result


async def in_background(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, except that Ctrl-C does not wait for the work to end."""
    return await asyncio.wrap_future(_in_daemon_thread(work))


def once_in_background(work: Callable[[], T]) -> Callable[[], Awaitable[T]]:
    """`in_background` on first use. A result is kept, and a failure is not."""
    results: list[T] = []

    async def result() -> T:
        if not results:
            results.append(await in_background(work))
        return results[0]

    return result


class Once:
    """Each answer is worked out by the first who wants it, while the others wait."""

    def __init__(self) -> None:
        self._turns: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._known: dict[Hashable, Any] = {}

    def known(self, key: Hashable) -> Any:
        return self._known.get(key)

    async def __call__(self, key: Hashable, work_out: Callable[[], Awaitable[T]]) -> T:
        async with self._turns[key]:
            if key not in self._known:
                self._known[key] = await work_out()
            known: T = self._known[key]
            return known


def block_on(work: Coroutine[Any, Any, T], *, calls_back: bool = False) -> T:
    """Run `work` to its end, even where a loop is already running, as in a notebook.

    With `calls_back` the loop gets another thread, and this one serves `on_callers_thread`.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _block_beside_loop(work)
    return _block_beside_loop(work) if calls_back else asyncio.run(work)


async def on_callers_thread(work: Callable[[], T]) -> T:
    """For a user's code, which may hold a connection of its thread or start a loop of its own."""
    if (waiting := _caller.get()) is None:
        return work()
    result: Future[T] = Future()
    waiting.put(partial(_settle, result, work, Exception))
    return await asyncio.wrap_future(result)


def _block_beside_loop(work: Coroutine[Any, Any, T]) -> T:
    started: Future[asyncio.Task[Any] | None] = Future()
    waiting: _Calls = SimpleQueue()

    async def announced() -> T:
        _caller.set(waiting)
        started.set_result(asyncio.current_task())
        return await work

    result = _in_daemon_thread(lambda: asyncio.run(announced()))
    result.add_done_callback(lambda _: waiting.put(None))
    try:
        while call := waiting.get():
            call()
    except BaseException:
        if (task := started.result()) and not result.done():
            task.get_loop().call_soon_threadsafe(task.cancel)
            result.exception()  # Wait until it has cleaned up.
        raise
    return result.result()


class BackgroundLoop:
    """A loop in a thread, for what must outlast one blocking call, such as a loaded model."""

    def __init__(self) -> None:
        self.held = AsyncExitStack()  # What `close` ends, on the loop.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="assay", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.close()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C or a test's time limit.

    def close(self) -> None:
        done = self.submit(self.held.aclose())
        done.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        if threading.current_thread() is not self._thread:  # A finalizer can run on any thread.
            self._thread.join()
            done.result()
