"""A seeded order of cases, from which `--limit` and `--race` take their samples."""

import hashlib
import heapq
from collections.abc import Iterable

from assay.evals.cases.case import Case


def lot(name: str) -> int:
    """A case's place in the order. It depends on nothing else, so other cases may come and go."""
    encoded = name.encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=8, person=b"lot").digest())


def sample_of(cases: Iterable[Case], size: int) -> tuple[list[Case], int]:
    """The chosen cases as they were written, and of how many. A larger sample holds a smaller."""
    total = 0

    def counted() -> Iterable[tuple[int, int, Case]]:
        nonlocal total
        for total, case in enumerate(cases, 1):
            yield lot(case.id), total, case

    chosen = heapq.nsmallest(size, counted())
    return [case for _, _, case in sorted(chosen, key=lambda each: each[1])], total
