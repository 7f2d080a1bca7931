"""The parts of a source that a statement is held against.

A passage is always a run of neighbours. Given sentences from distant places, the model takes the
"it" of one for the subject of another, and keeps statements that are false.
"""

import math
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from assay.core.sentences import sentences

PASSAGE_CHARS = 800  # About 180 tokens. The model was trained on paragraphs, and is surest there.
MOST_PASSAGES = 3  # Each is one more chance for a false statement, too.

_SHORT_PARAGRAPH = 300
_OVERLAP = 2
_WORD = re.compile(r"\w+")
_MARKUP = re.compile(r"^(?:[-*+•>]|\d{1,2}[.)]|#+)\s+|(?<!\S)\*\*(?=\w)|(?<=\S)\*\*(?!\w)")


def statements(text: str) -> list[str]:
    """The sentences, list items, headings and table rows of `text`, without their markup."""
    found = (_plain(text[start:end]) for start, end in sentences(text))
    return [sentence for sentence in found if _WORD.search(sentence)]


def _plain(written: str) -> str:
    return _MARKUP.sub("", " ".join(written.split()))


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each heading, with the sentences under it as they are written."""
    heading, body = "", list[str]()
    for start, end in sentences(text):
        if re.match(r"#+ ", written := text[start:end]) and len(written) <= _SHORT_PARAGRAPH:
            yield heading, body
            heading, body = f"{_plain(written)}:", []
        else:
            body.append(written)
    yield heading, body


def _paragraphs(body: list[str]) -> Iterator[str]:
    """Short ones are joined, and long ones are cut with an overlap."""
    held: list[str] = []
    for written in body:
        for piece in textwrap.wrap(_plain(written), PASSAGE_CHARS, break_on_hyphens=False):
            if sum(map(len, held)) + len(piece) > PASSAGE_CHARS:
                yield _joined(held)
                held = held[-_OVERLAP:]
                while sum(map(len, held)) > _SHORT_PARAGRAPH:
                    del held[0]
            held.append(piece)
        if written.endswith("\n\n") and sum(map(len, held)) > _SHORT_PARAGRAPH:
            yield _joined(held)
            held = []
    if held or not body:
        yield _joined(held)


def _joined(parts: list[str]) -> str:
    """The model sees no line breaks, so a list's items are ended as sentences are."""
    return " ".join(f"{part}." if part[-1].isalnum() else part for part in parts)


def _stems(text: str) -> set[str]:
    return set(Stemmer.Stemmer("english").stemWords(_WORD.findall(text.casefold())))


class Source:
    """A text of any length, indexed once for all the statements that are held against it."""

    def __init__(self, text: str) -> None:
        passages = [
            f"{heading} {paragraph}".strip()
            for heading, body in _sections(text)
            for paragraph in _paragraphs(body)
        ]
        if len(text) <= PASSAGE_CHARS:
            passages = [" ".join(passages).strip()]
        self._passages = list(filter(_WORD.search, dict.fromkeys(passages)))
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(self._passages):
            for stem in _stems(passage):
                self._holders[stem].append(number)

    @staticmethod
    @lru_cache(8)  # A suite's cases often share one long document.
    def of(text: str) -> "Source":
        return Source(text)

    def passages_for(self, statement: str) -> list[str]:
        """Those that share most words with `statement`, best first. Rare words count most."""
        scores = [0.0] * len(self._passages)
        for stem in sorted(_stems(statement) & self._holders.keys()):
            weight = math.log((len(scores) + 1) / len(self._holders[stem]))
            for number in self._holders[stem]:
                scores[number] += weight
        best = sorted(range(len(scores)), key=lambda number: -scores[number])[:MOST_PASSAGES]
        return [self._passages[n] for n in best if scores[n] >= scores[best[0]] / 2]
