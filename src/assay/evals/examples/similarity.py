"""How alike a text is to each of many, by meaning or by spelling."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np

from assay.core.encoding import digest
from assay.core.observer import Observer
from assay.models.embeddings import DIMENSIONS, Embedder, Vectors

Similarity = Callable[[str], Vectors]

_CACHED = np.dtype([("key", "S32"), ("vector", np.float32, DIMENSIONS)])
_TEXTS_A_STEP = 256
_LETTERS_IN_A_PIECE = 4


def by_meaning(
    texts: Sequence[str], embedder: Embedder, cache: Path, observer: Observer
) -> Similarity:
    """Only the texts that `cache` lacks are embedded."""
    keys = [digest((embedder.identity, text)).encode() for text in texts]
    known: dict[bytes, Vectors] = {}
    with suppress(OSError, ValueError, EOFError):
        stored = np.load(cache)
        known = dict(zip(stored["key"].tolist(), stored["vector"], strict=True))
    if missing := [(key, text) for key, text in zip(keys, texts, strict=True) if key not in known]:
        with observer.progress("Embedding examples", len(missing)) as advance:
            for at in range(0, len(missing), _TEXTS_A_STEP):
                new_keys, new_texts = zip(*missing[at : at + _TEXTS_A_STEP], strict=True)
                known.update(zip(new_keys, embedder.embed(new_texts), strict=True))
                advance(len(new_keys))
        cache.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=cache.parent, delete=False) as draft:
            np.save(draft, np.array([(key, known[key]) for key in keys], _CACHED))
        Path(draft.name).replace(cache)
    vectors = np.stack([known[key] for key in keys])
    return lambda text: vectors @ embedder.embed([text])[0]


def by_spelling(texts: Sequence[str]) -> Similarity:
    """TF-IDF over short pieces of words, which needs no model and serves any script."""
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        for piece in _pieces(text):
            rows_with[piece].append(row)
    index = {
        piece: (np.array(rows), (1 + math.log(len(texts) / len(rows))) ** 2)
        for piece, rows in rows_with.items()
    }

    def overlap(pieces: Sequence[str]) -> Vectors:
        total = np.zeros(len(texts), np.float32)
        for rows, weight in (index[piece] for piece in pieces if piece in index):
            total[rows] += weight
        return total

    lengths = np.sqrt(np.maximum(overlap(list(index)), 1))
    return lambda text: (overlap(_pieces(text)) / lengths).astype(np.float32)


def _pieces(text: str) -> list[str]:
    pieces: Counter[str] = Counter()
    for word in text.casefold().split():
        # Chinese and Japanese have no spaces, and words of a character or two.
        size = 2 if max(word) >= "\u3000" else _LETTERS_IN_A_PIECE
        padded = f" {word} "
        pieces.update(padded[at : at + size] for at in range(max(1, len(padded) - size + 1)))
    return list(pieces)
