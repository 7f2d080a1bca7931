"""Sparing the time of Python's cycle collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports and samples make many objects and few cycles."""
    usual = gc.get_threshold()[0]
    is_ours = 0 < usual < _OBJECTS_BETWEEN_COLLECTIONS  # Of runs that overlap, it is the first's.
    if is_ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(usual)
