"""The pages' embeddings. Each is stored under its text, so only a new text is ever embedded."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assay.core.encoding import count_of
from assay.core.observer import Observer
from assay.models.blas import one_thread
from assay.models.embeddings import Embedder, Vectors

Mask = NDArray[np.bool_]

_BATCH = 64  # An interruption loses no more than this.
_WORTH_A_NOTICE = 200
_BUSY_SECONDS = 5
_SAMPLE = 256
_RIDGE = 4  # What fewer pages than about this share is hardly discounted.

# Those of the last base, by model. An evaluation builds many bases of nearly the same pages.
_recent: dict[str, dict[str, bytes]] = {}


class PageVectors:
    """In 8 bits, whose products add up exactly, in whatever order a processor takes them."""

    def __init__(self, numbers: Sequence[int], stored: Sequence[bytes], embedder: Embedder) -> None:
        self.numbers = np.array(numbers, dtype=np.intp)
        self._rows = _unpacked(stored, embedder)
        self._lengths = _lengths(self._rows)
        self._by_content = np.argsort([zlib.crc32(row) for row in stored])

    @one_thread()
    def nearness(self, wanted: Vectors) -> NDArray[np.float64]:
        """Each page's cosine with the nearest of `wanted`, in the order of `numbers`."""
        return np.asarray(_cosines(self._rows, self._lengths, wanted).max(axis=1))

    @one_thread()
    def whitened_nearness(self, wanted: Vectors, chosen: Mask, among: Mask) -> NDArray[np.float64]:
        """`nearness` of the `chosen`, with less weight on what the pages `among` have in common.

        It is the cosine after whitening, by way of a sample, so that no large matrix is inverted.
        """
        # Pages are drawn by their content, so neither their order nor one edit changes much.
        drawn = self._by_content[among[self._by_content]][:_SAMPLE]
        sample, lengths = self._rows[drawn], self._lengths[drawn]
        both, count = np.concatenate([wanted, self._rows[chosen]]), len(wanted)
        seen = _cosines(sample, lengths, both)
        gram = _cosines(sample, lengths, sample) + _RIDGE * np.eye(len(sample))
        common = np.linalg.solve(gram, seen)
        products = _cosines(both, _lengths(both), wanted) - seen.T @ common[:, :count]
        sizes = np.sqrt(1 - (seen * common).sum(axis=0))
        return np.asarray((products / np.outer(sizes, sizes[:count]))[count:].max(axis=1))

    def cosines(self) -> Iterator[NDArray[np.float64]]:
        """Of each page with all. A few rows at a time, so memory does not grow with the square."""
        for start in range(0, len(self._rows), _BATCH):
            batch = self._rows[start : start + _BATCH]
            yield from np.ascontiguousarray(_cosines(self._rows, self._lengths, batch).T)

    def neighbours(self, least: float, most: int) -> Iterator[tuple[float, int, int]]:
        """The cosine, from `least`, and numbers of each page and the `most` nearest others."""
        for at, cosines in enumerate(self.cosines()):
            cosines[at] = 0
            near = np.flatnonzero(cosines >= least)
            for other in near[np.argsort(-cosines[near])[:most]]:
                yield cosines[other], int(self.numbers[at]), int(self.numbers[other])


def vectors_of(texts: Sequence[str], embedder: Embedder) -> Vectors:
    """In the form of the pages' vectors."""
    return _unpacked(_packed(texts, embedder), embedder)


def _packed(texts: Sequence[str], embedder: Embedder) -> list[bytes]:
    rows = embedder.embed(texts)
    levels = np.rint(rows * 127 / abs(rows).max(axis=1, keepdims=True))
    return [row.tobytes() for row in levels.astype(np.int8)]


def _unpacked(stored: Sequence[bytes], embedder: Embedder) -> NDArray[np.float32]:
    levels = np.frombuffer(b"".join(stored), np.int8)
    return levels.reshape(-1, embedder.dimensions).astype(np.float32)


def _cosines(rows: Vectors, lengths: NDArray[np.float64], others: Vectors) -> NDArray[np.float64]:
    return np.asarray(rows @ others.T / np.outer(lengths, _lengths(others)))


def _lengths(rows: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows), dtype=np.float64))


def count_missing(path: Path, digests: dict[int, str], embedder: Embedder) -> int:
    db, stored = _open(path, embedder.dimensions)
    db.close()
    return len(set(digests.values()) - stored.keys())


def load_vectors(
    path: Path,
    digests: dict[int, str],
    text_of: Callable[[int], str],
    embedder: Embedder,
    observer: Observer,
) -> PageVectors:
    """`digests` has that of each page's text, by its number. What `path` lacks is added to it."""
    db, stored = _open(path, embedder.dimensions)
    with closing(db):
        missing = [*{d: n for n, d in digests.items() if d not in stored}.items()]
        if len(missing) >= _WORTH_A_NOTICE:
            observer.notice(f"Embedding {count_of(len(missing), 'page')}, which is done once.")
            with observer.progress("Embedding pages", len(missing)) as advance:
                _add(db, stored, missing, text_of, embedder, advance)
        else:
            _add(db, stored, missing, text_of, embedder, lambda _: None)
        # Some are kept, since another branch of the repository may well bring them back.
        if len(stored) > 2 * len(digests) + _WORTH_A_NOTICE:
            unused = [(digest,) for digest in stored.keys() - digests.values()]
            with suppress(sqlite3.Error), db:
                db.executemany("DELETE FROM vectors WHERE digest = ?", unused)
    _recent[embedder.identity] = stored
    return PageVectors(list(digests), [stored[digest] for digest in digests.values()], embedder)


def _add(
    db: sqlite3.Connection,
    stored: dict[str, bytes],
    missing: list[tuple[str, int]],
    text_of: Callable[[int], str],
    embedder: Embedder,
    advance: Callable[[int], None],
) -> None:
    for start in range(0, len(missing), _BATCH):
        batch, recent = dict(missing[start : start + _BATCH]), _recent.get(embedder.identity, {})
        made = {digest: recent[digest] for digest in batch if digest in recent}
        if new := {d: text_of(number) for d, number in batch.items() if d not in made}:
            made |= zip(new, _packed([*new.values()], embedder), strict=True)
        stored |= made
        with suppress(sqlite3.Error), db:  # On a full disk they still serve this manifest.
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", made.items())
        advance(len(batch))


def _open(path: Path, size: int) -> tuple[sqlite3.Connection, dict[str, bytes]]:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        return _read(path, size)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError, sqlite3.DatabaseError):
                path.unlink()
                return _read(path, size)
    return _read(":memory:", size)


def _read(path: Path | str, size: int) -> tuple[sqlite3.Connection, dict[str, bytes]]:
    db = sqlite3.connect(path, timeout=_BUSY_SECONDS)
    try:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (digest TEXT PRIMARY KEY, vector BLOB)")
        return db, dict(db.execute("SELECT * FROM vectors WHERE length(vector) = ?", (size,)))
    except BaseException:
        db.close()
        raise
