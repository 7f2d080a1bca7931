"""The one scheduler: calls side by side, so that the server's prompt cache does the most."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from typing import Any, Generic, TypeVar

from assay.ledger.records import Usage

T = TypeVar("T")

# A prefix of about a hundred tokens takes long enough to read to be worth a slot of its own.
SHARED_PREFIX_CHARACTERS = 400
_LONGEST_LANE = 256
# A second slot on a CPU saves about a quarter of the time of writing; a GPU saves more.
_SAVED_BY_A_SLOT = 0.25


async def all_of(work: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run side by side. The first exception stops the rest and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from None


def in_lanes(tasks: Iterable[tuple[str, T]], by_prefix: bool) -> Iterator[deque[T]]:
    """Group neighbours that share a long prefix, or else leave each alone."""
    lane: deque[T] = deque()
    lane_prefix = ""
    for prompt, task in tasks:
        if not by_prefix:
            yield deque((task,))
            continue
        prefix = prompt[:SHARED_PREFIX_CHARACTERS]
        shares = prefix == lane_prefix and len(prefix) == SHARED_PREFIX_CHARACTERS
        if lane and (not shares or len(lane) == _LONGEST_LANE):
            yield lane
            lane = deque()
        lane_prefix = prefix
        lane.append(task)
    if lane:
        yield lane


class Scheduler(Generic[T]):
    """A lane's tasks go one after another, so that the server gives each the same warm slot.

    A worker with no lane left joins another's only if that saves more than reading the prefix
    again would cost.
    """

    def __init__(self, lanes: Iterator[deque[T]], do: Callable[[T], Awaitable[Usage | None]]):
        self._lanes = lanes
        self._do = do
        self._spare = 0

    async def run(self, workers: int) -> None:
        await all_of(self._work() for _ in range(workers))

    async def _work(self) -> None:
        for lane in self._lanes:
            await self._lead(lane)
        self._spare += 1

    async def _lead(self, lane: deque[T]) -> None:
        prefix_seconds = 0.0
        while lane:
            usage = await self._do(lane.popleft())
            if usage is None or not lane:
                continue
            prefix_seconds = max(prefix_seconds, usage.prompt_seconds or 0.0)
            saved = len(lane) * (usage.output_seconds or usage.seconds) * _SAVED_BY_A_SLOT
            worth = int(saved / prefix_seconds) if prefix_seconds else len(lane)
            if joining := min(self._spare, worth, len(lane) - 1):
                self._spare -= joining
                await all_of(self._drain(lane) for _ in range(joining + 1))
                self._spare += joining

    async def _drain(self, lane: deque[T]) -> None:
        while lane:
            await self._do(lane.popleft())


async def side_by_side(
    tasks: Iterable[T], do: Callable[[T], Awaitable[None]], workers: int
) -> None:
    """For tasks that share no prefix. Each is drawn from `tasks` only when a worker is free."""
    await Scheduler((deque((task,)) for task in tasks), do).run(workers)
