"""How long-running work talks to whoever is waiting for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

Advance = Callable[[int], None]
Unit = Literal["items", "bytes"]


class Observer:
    """Hears nothing and agrees to nothing. The command line overrides each method."""

    def notice(self, text: str) -> None:
        """Tell the user something that they should know now, such as a wait."""

    def began(self, run: str) -> None:
        """The ledger now has a run of this name, which outlasts an interruption."""

    def confirm(self, question: str) -> bool | None:
        """Ask a yes-or-no question. None means that there is nobody to ask."""
        return None

    def choose(self, question: str, answers: Sequence[str], about: Sequence[str]) -> str | None:
        """Show the lines `about`, and ask for one of `answers`. None if there is nobody to ask."""
        return None

    @contextmanager
    def progress(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        """Track one piece of work. Call what is yielded with each amount done."""
        yield lambda amount: None
