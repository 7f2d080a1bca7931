"""Crossing between blocking and async code."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def _in_daemon_thread(work: Callable[[], T]) -> Future[T]:
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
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


def block_on(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` to its end, even where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _block_beside_running_loop(work)
    return asyncio.run(work)


def _block_beside_running_loop(work: Coroutine[Any, Any, T]) -> T:
    started: Future[asyncio.Task[Any] | None] = Future()

    async def announced() -> T:
        started.set_result(asyncio.current_task())
        return await work

    result = _in_daemon_thread(lambda: asyncio.run(announced()))
    try:
        return result.result()
    except KeyboardInterrupt:
        if (task := started.result()) and not result.done():
            task.get_loop().call_soon_threadsafe(task.cancel)
            result.exception()  # Wait until it has cleaned up.
        raise
