"""The optional ordering of relevant pages by meaning."""

from collections.abc import Sequence
from functools import lru_cache

from assay.core.errors import AssayError
from assay.core.observer import Observer
from assay.core.pages.record import Page
from assay.knowledge.retrieve.eligibility import Reranker

_CHARACTERS_READ = 1_000
_VECTORS_KEPT = 10_000


def open_reranker(
    observer: Observer, *, yes: bool, offer: bool = True
) -> tuple[Reranker | None, str]:
    """The re-ranker and "on", or None and "off: " with the reason. It runs on this machine.

    Without `offer`, a missing model is fetched only with `yes`, and no server is asked its size.
    """
    try:
        from assay.models.embeddings import REPOSITORY, downloaded_embedder, open_embedder

        if not (offer or yes or downloaded_embedder()):
            return None, f"off: Add --yes to download {REPOSITORY}."
        embedder = open_embedder(observer, yes=yes)
    except AssayError as error:
        return None, f"off: {error}"
    vector_of = lru_cache(_VECTORS_KEPT)(lambda text: embedder.embed([text[:_CHARACTERS_READ]])[0])

    def nearness(task: str, pages: Sequence[Page]) -> list[float]:
        texts = (f"{page.title}\n{page.details}\n{page.quote or ''}" for page in pages)
        return [float(vector_of(text) @ vector_of(task)) for text in texts]

    return nearness, "on"
