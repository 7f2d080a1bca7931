"""The page's long texts: each is kept once, and all within one budget."""

import hashlib

from assay.core.views.text import printable

BUDGET = 12_000_000  # Characters.
LONGEST = 50_000


class Texts:
    """When the budget is spent, only the longest are cut: to their beginning and their end."""

    def __init__(self) -> None:
        self.limit = LONGEST
        self._numbers: dict[bytes, int] = {}
        self._kept: list[str] = []
        self._lengths: list[int] = []
        self._spent = 0
        self.add("")  # So that 0 means no text.

    def add(self, text: str) -> int:
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if key not in self._numbers:
            self._numbers[key] = len(self._kept)
            whole = printable(text)
            self._kept.append(self._cut(whole))
            self._lengths.append(len(whole))
            self._spent += len(self._kept[-1])
            while self._spent > BUDGET:
                self.limit = self.limit * 3 // 4
                self._kept = [self._cut(kept) for kept in self._kept]
                self._spent = sum(map(len, self._kept))
        return self._numbers[key]

    def _cut(self, text: str) -> str:
        if len(text) <= self.limit:
            return text
        return text[: self._head] + text[len(text) - (self.limit - self._head) :]

    @property
    def _head(self) -> int:
        return self.limit * 3 // 4

    def table(self) -> list[str | tuple[str, int, str]]:
        """A text that was cut is its beginning, the number of characters left out, and its end."""
        return [
            kept
            if len(kept) == length
            else (kept[: self._head], length - len(kept), kept[self._head :])
            for kept, length in zip(self._kept, self._lengths, strict=True)
        ]
