"""Recognising a text, or a passage of it, inside another, whatever its layout."""

import re
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

# Unrelated texts seldom share a run of 16 words. Noting every eighth run finds any of 23.
_WORDS = 16
_STRIDE = 8
_SHORTEST = 20  # Characters. A whole text that is shorter could be anyone's.
# Where words have no spaces between them, each character counts as one.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class Passages(Generic[T]):
    def __init__(self, owned: Iterable[tuple[str, T]]) -> None:
        self._runs: dict[int, list[T]] = {}  # By hash, since the texts may be large.
        self._short: dict[str, list[T]] = {}
        for text, owner in owned:
            self._add(text, owner)

    def _add(self, text: str, owner: T) -> None:
        words = words_of(text)
        last = len(words) - _WORDS
        if last < 0 and len(text.strip()) >= _SHORTEST and words:
            self._short.setdefault(" ".join(words), []).append(owner)
        for start in (*range(0, last, _STRIDE), last) if last >= 0 else ():
            self._runs.setdefault(hash(tuple(words[start : start + _WORDS])), []).append(owner)

    def within(self, text: str) -> Iterator[tuple[str, T]]:
        """Each passage that `text` holds, as its words joined by spaces, with its owner."""
        words = words_of(text)
        for run in zip(*(words[start:] for start in range(_WORDS)), strict=False):
            for owner in self._runs.get(hash(run), ()):
                yield " ".join(run), owner
        joined = f" {' '.join(words)} "
        for short, owners in self._short.items():
            if f" {short} " in joined:
                yield from ((short, owner) for owner in owners)
