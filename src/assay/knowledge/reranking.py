"""The optional ordering of relevant pages by meaning."""

from collections.abc import Sequence

from assay.errors import AssayError
from assay.knowledge.candidates import Reranker
from assay.knowledge.pages import Page
from assay.observer import Observer

_CHARACTERS_READ = 1_000


def open_reranker(observer: Observer, *, yes: bool) -> tuple[Reranker | None, str]:
    """The re-ranker and "on", or None and "off: " with the reason. It runs on this machine."""
    try:
        from assay.models.embeddings import Embedder

        embedder = Embedder(observer, yes=yes)
    except AssayError as error:
        return None, f"off: {error}"

    def nearness(task: str, pages: Sequence[Page]) -> list[float]:
        texts = [task, *(f"{page.title}\n{page.details}" for page in pages)]
        vectors = embedder.embed([text[:_CHARACTERS_READ] for text in texts])
        return [float(cosine) for cosine in vectors[1:] @ vectors[0]]

    return nearness, "on"
