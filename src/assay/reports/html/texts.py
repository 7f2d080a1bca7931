"""The page's long texts: each is kept once, and all within one budget."""

import hashlib
from collections.abc import Iterator

from assay.core.encoding import count_of
from assay.core.views.text import printable

BUDGET = 12_000_000  # Characters.
LONGEST = 50_000


class Texts:
    """When the budget is spent, only the longest are cut: to their beginning and their end."""

    def __init__(self) -> None:
        self.limit = LONGEST
        self._numbers: dict[bytes, int] = {}
        self._kept = [""]  # So that 0 means no text.
        self._lengths = [0]
        self._spent = 0
        self._originals: dict[int, str] = {}

    def add(self, text: str) -> int:
        if not text:
            return 0
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if key not in self._numbers:
            self._numbers[key] = len(self._kept)
            whole = printable(text)
            if whole != text and len(whole) <= self.limit:
                self._originals[len(self._kept)] = text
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

    def originals(self) -> dict[int, str]:
        """The whole texts that are not shown as they are. A review saves what the judge read."""
        return {n: text for n, text in self._originals.items() if self._lengths[n] <= self.limit}

    def notes(self, advice: str) -> Iterator[str]:
        if cut := sum(length > self.limit for length in self._lengths):
            yield (
                f"{count_of(cut, 'text')} of over {self.limit:,} characters "
                f"lost their middle here, to keep the page quick. {advice}"
            )

    def table(self) -> list[str | tuple[str, int, str]]:
        """A text that was cut is its beginning, the number of characters left out, and its end."""
        return [
            kept
            if len(kept) == length
            else (kept[: self._head], length - len(kept), kept[self._head :])
            for kept, length in zip(self._kept, self._lengths, strict=True)
        ]
