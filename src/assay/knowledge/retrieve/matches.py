"""How a page bears on a task."""

from msgspec import Struct


class PageMatch(Struct, frozen=True, gc=False):
    score: float
    reason: str
    triggered: bool = False
    is_universal: bool = False  # It applies to every task, so it shows no knowledge of this one.
    symbols: tuple[str, ...] = ()
    share: float = 0  # Of the task's words, the part that the page holds.
    is_weak: bool = False  # It is only possibly relevant, and closes no gap.
    is_clear: bool = False  # It is far above the bar for relevance.
    competes: bool = False  # It is delivered only if it is among the closest.
