"""Progress and notices in a Jupyter notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from assay.core.observer import Advance, Observer, Unit
from assay.core.views.text import amount_of, one_line

_SECONDS_BETWEEN_UPDATES = 0.2


def observer_or_default(given: Observer | None) -> Observer:
    """Outside a notebook, the functions print nothing."""
    if given is not None:
        return given
    ipython = sys.modules.get("IPython")
    in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
    return _Notebook(sys.modules["IPython.display"].display) if in_notebook else Observer()


class _Notebook(Observer):
    def __init__(self, display: Any) -> None:
        self._display = display

    def notice(self, text: str) -> None:
        print(one_line(text), file=sys.stderr)

    @contextmanager
    def progress(self, label: str, total: int, unit: Unit = "items") -> Iterator[Advance]:
        import html

        done, shown_at = 0, time.monotonic()

        def bar() -> dict[str, str]:
            text = f"{one_line(label)}: {amount_of(done, total, unit)}"
            drawn = f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}'
            return {"text/html": drawn, "text/plain": text}

        def advance(amount: int) -> None:
            nonlocal done, shown_at
            done += amount
            if time.monotonic() - shown_at > _SECONDS_BETWEEN_UPDATES:
                shown_at = time.monotonic()
                shown.update(bar(), raw=True)

        shown = self._display(bar(), raw=True, display_id=True)
        try:
            yield advance
        finally:
            shown.update(bar(), raw=True)
