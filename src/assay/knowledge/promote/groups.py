"""Finding pages of different projects that mean much the same. No language model takes part."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from assay.core.encoding import digest
from assay.core.pages.record import Page
from assay.knowledge.store.base import KnowledgeBase
from assay.knowledge.store.index import state_file
from assay.knowledge.store.vectors import PageVectors, load_vectors
from assay.models.embeddings import downloaded_embedder
from assay.models.retrieval.obtaining import retrieval_embedder
from assay.runtime.session import Session

MAX_GROUP = 10

_ALIKE = 0.35  # The cosine at which two projects may have learned the same lesson.
_MUTUAL = 0.2  # Enough for two pages that are each other's nearest, as a rule and its outage are.
_RIVALS = 8  # Among fewer pages, being the nearest says nothing.
_RELATED = 0.3  # Such pages are weighed too, since evidence against is worded otherwise.
# A small model counts all of a long list as evidence. So past a few pages, a project keeps only
# those that are nearly as close as its best.
_FEW, _NEARLY = 5, 0.85


async def recurring(
    base: KnowledgeBase, pages: Sequence[Page], session: Session
) -> list[list[Page]]:
    """Groups that span projects, each around one page, the widest and closest first."""
    if len({page.project for page in pages}) < 2:
        return []
    # The two models pair lessons equally well, so neither is fetched if the other is here.
    embedder = downloaded_embedder() or retrieval_embedder() or await session.embedder()
    vectors = load_vectors(
        state_file(base, "titles", embedder.identity),
        {number: digest(page.title) for number, page in enumerate(pages)},
        lambda number: pages[number].title,
        embedder,
        session.observer,
    )
    neighbours = list(_neighbours(pages, vectors))

    def reach(number: int, taken: set[int]) -> set[str]:
        alike = (n for near, n in neighbours[number] if near >= _ALIKE and n not in taken)
        return {pages[n].scope for n in (number, *alike) if pages[n].project}

    def closest(number: int) -> float:
        own = pages[number].scope
        return next((near for near, n in neighbours[number] if pages[n].scope != own), 0)

    groups = []
    taken: set[int] = set()
    order = sorted(
        range(len(pages)), key=lambda n: (-len(reach(n, set())), -closest(n), pages[n].id)
    )
    for number in order:
        if number in taken or len(reach(number, taken)) < 2:
            continue
        near = [number, *_best_of_each(neighbours[number], pages, number, closest(number))]
        groups.append([pages[n] for n in _fair_share(near, pages)])
        taken.update([number], (n for nearness, n in neighbours[number] if nearness >= _ALIKE))
    return groups


def _neighbours(pages: Sequence[Page], vectors: PageVectors) -> Iterator[list[tuple[float, int]]]:
    """For each page, the nearest of every project that are near enough, the nearest first."""
    scopes = np.unique([page.scope for page in pages], return_inverse=True)[1]
    rows = zip(scopes, vectors.cosines(), strict=True)
    nearest = [int(np.where(scopes == scope, -1, row).argmax()) for scope, row in rows]
    for own, row in enumerate(vectors.cosines()):
        if nearest[twin := nearest[own]] == own and row[twin] >= _MUTUAL and len(pages) >= _RIVALS:
            row[twin] = max(row[twin], _ALIKE)
        near = np.flatnonzero(row >= _RELATED)
        near = near[np.lexsort((-row[near], scopes[near]))]
        place_in_scope = np.arange(len(near)) - np.searchsorted(scopes[near], scopes[near])
        kept = near[(place_in_scope < MAX_GROUP) & (near != own)]
        kept = kept[np.lexsort((kept, -row[kept]))]
        yield list(zip(row[kept].tolist(), kept.tolist(), strict=True))


def _best_of_each(
    near: list[tuple[float, int]], pages: Sequence[Page], centre: int, closest: float
) -> Iterator[int]:
    """The centre's own project is held to `closest`, the cosine of the best page elsewhere."""
    best = {pages[centre].scope: closest}
    for cosine, number in near:
        if len(near) <= _FEW or cosine >= _NEARLY * best.setdefault(pages[number].scope, cosine):
            yield number


def _fair_share(numbers: list[int], pages: Sequence[Page]) -> list[int]:
    """Each project's nearest page before any project's second."""
    seen: Counter[str] = Counter()
    turns = {}
    for number in numbers:
        turns[number] = seen[pages[number].scope]
        seen[pages[number].scope] += 1
    return sorted(numbers, key=turns.__getitem__)[:MAX_GROUP]
