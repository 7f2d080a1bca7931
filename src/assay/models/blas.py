"""Keeping NumPy's matrix products on one thread."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  # The controller sees only the libraries that are loaded.
from threadpoolctl import ThreadpoolController

_POOLS, _POOLS_LOCK = ThreadpoolController(), threading.Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS threads spin while they wait for each other, which is very slow on a busy machine."""
    with _POOLS_LOCK, _POOLS.limit(limits=1, user_api="blas"):  # The limit is the process's.
        yield
