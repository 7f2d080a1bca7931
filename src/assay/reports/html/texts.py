"""The page's long texts: each is kept once, and all within one budget."""

import hashlib
import heapq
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
        self._spared: dict[int, str] = {}
        self._least_first: list[tuple[float, int]] = []
        self._spent_on_spared = 0

    def add(self, text: str) -> int:
        if not text:
            return 0
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        if key not in self._numbers:
            self._numbers[key] = len(self._kept)
            whole = printable(text)
            if whole != text and len(whole) <= LONGEST:
                self._originals[len(self._kept)] = text
            self._kept.append(self._cut(whole))
            self._lengths.append(len(whole))
            self._spent += len(self._kept[-1])
            while self._spent > BUDGET:
                self.limit = self.limit * 3 // 4
                self._kept = [self._cut(kept) for kept in self._kept]
                self._spent = sum(map(len, self._kept))
        return self._numbers[key]

    def add_to_spare(self, text: str, importance: float) -> int:
        """The most important of these stay whole, so a large run still has some to review."""
        number, room = self.add(text), BUDGET // 6
        if number not in self._spared and 0 < self._lengths[number] <= min(room, LONGEST):
            self._spared[number] = printable(text)
            self._spent_on_spared += self._lengths[number]
            heapq.heappush(self._least_first, (importance, -number))
            while self._spent_on_spared > room:
                _, least = heapq.heappop(self._least_first)
                self._spent_on_spared -= len(self._spared.pop(-least))
        return number

    def _cut(self, text: str) -> str:
        if len(text) <= self.limit:
            return text
        return text[: self._head] + text[len(text) - (self.limit - self._head) :]

    @property
    def _head(self) -> int:
        return self.limit * 3 // 4

    def _is_cut(self, number: int) -> bool:
        return self._lengths[number] > self.limit and number not in self._spared

    def originals(self) -> dict[int, str]:
        """The whole texts that are not shown as they are. A review saves what the judge read."""
        return {n: text for n, text in self._originals.items() if not self._is_cut(n)}

    def notes(self, advice: str) -> Iterator[str]:
        if cut := sum(map(self._is_cut, range(len(self._kept)))):
            yield (
                f"{count_of(cut, 'text')} of over {self.limit:,} characters "
                f"lost their middle here, to keep the page quick. {advice}"
            )

    def table(self) -> list[str | tuple[str, int, str]]:
        """A text that was cut is its beginning, the number of characters left out, and its end."""
        return [
            (kept[: self._head], self._lengths[number] - len(kept), kept[self._head :])
            if self._is_cut(number)
            else self._spared.get(number, kept)
            for number, kept in enumerate(self._kept)
        ]
