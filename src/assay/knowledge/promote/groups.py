"""Finding pages of different projects that mean much the same. No language model takes part."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from assay.core.pages.record import Page
from assay.models.embeddings import Embedder, downloaded_embedder
from assay.models.retrieval.obtaining import retrieval_embedder
from assay.runtime.session import Session

MAX_GROUP = 10

_ALIKE = 0.35  # The cosine at which two projects may have learned the same lesson.
_MUTUAL = 0.2  # Enough for two pages that are each other's nearest, as a rule and its outage are.
_RIVALS = 8  # Among fewer pages, being the nearest says nothing.
_RELATED = 0.3  # Such pages are weighed too, since evidence against is worded otherwise.
_BLOCK = 512  # Rows of cosines at a time, so that memory does not grow with the square.


async def recurring(pages: Sequence[Page], session: Session) -> list[list[Page]]:
    """Groups that span projects, each around one page, the widest first."""
    if len({page.project for page in pages}) < 2:
        return []
    # The two models pair lessons equally well, so neither is fetched if the other is here.
    embedder = downloaded_embedder() or retrieval_embedder() or await session.embedder()
    neighbours = list(_neighbours(pages, embedder))

    def reach(number: int, taken: set[int]) -> set[str]:
        alike = (n for near, n in neighbours[number] if near >= _ALIKE and n not in taken)
        return {pages[n].scope for n in (number, *alike) if pages[n].project}

    groups = []
    taken: set[int] = set()
    for number in sorted(range(len(pages)), key=lambda n: (-len(reach(n, set())), pages[n].id)):
        if number in taken or len(reach(number, taken)) < 2:
            continue
        near = [number, *(n for _, n in neighbours[number])]
        groups.append([pages[n] for n in _fair_share(near, pages)])
        taken.update([number], (n for nearness, n in neighbours[number] if nearness >= _ALIKE))
    return groups


def _neighbours(pages: Sequence[Page], embedder: Embedder) -> Iterator[list[tuple[float, int]]]:
    """For each page, the nearest of every project that are near enough, the nearest first."""
    vectors = embedder.embed([page.title for page in pages])
    scopes = np.unique([page.scope for page in pages], return_inverse=True)[1]
    nearest = [int(np.where(scopes == scopes[n], -1, row).argmax()) for n, row in _cosines(vectors)]
    for own, row in _cosines(vectors):
        if nearest[twin := nearest[own]] == own and row[twin] >= _MUTUAL and len(pages) >= _RIVALS:
            row[twin] = max(row[twin], _ALIKE)
        near = np.flatnonzero(row >= _RELATED)
        seen: Counter[str] = Counter()
        kept = []
        for other in near[np.argsort(-row[near], kind="stable")].tolist():
            seen[pages[other].scope] += 1
            if other != own and seen[pages[other].scope] <= MAX_GROUP:
                kept.append((float(row[other]), other))
        yield kept


def _cosines(vectors: NDArray[np.float32]) -> Iterator[tuple[int, NDArray[np.float64]]]:
    """Rounded, so that every machine breaks ties alike."""
    for start in range(0, len(vectors), _BLOCK):
        block = vectors[start : start + _BLOCK] @ vectors.T
        yield from enumerate(block.astype(np.float64).round(3), start)


def _fair_share(numbers: list[int], pages: Sequence[Page]) -> list[int]:
    """Each project's nearest page before any project's second."""
    seen: Counter[str] = Counter()
    turns = {}
    for number in numbers:
        turns[number] = seen[pages[number].scope]
        seen[pages[number].scope] += 1
    return sorted(numbers, key=turns.__getitem__)[:MAX_GROUP]
