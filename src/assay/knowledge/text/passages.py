"""Cutting a source into passages short enough for a small model to read with care."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assay.core.sentences import sentences
from assay.runtime.quotes.finding import Locator, find_quotes

PASSAGE_CHARS = 700
# A section shorter than this shares a passage with the next, which saves a call.
_SHORT_SECTION = 150
# Longer code is read apart: beside it, a small model overlooks the facts in the prose.
_LONG_LISTING = 160

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=])(?:.*\n)*?(?:\1|\.\.\.) *$", re.M
)
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
_HEADING = re.compile(r"#{1,6}[ \t]+(.+)|(?:[=~^-]{3,}\n)?(.+)\n[=~^-]{3,}[ \t]*$", re.M)
_UNSEEN = re.compile(r"!\[[^\]\n]*\]|\]\([^)\n]*\)|<[^<>\n]*>|https?://\S+|^\[[^\]\n]+\]:", re.M)
_RST_IMAGE = re.compile(r"^\.\. (?:\|[^|\n]+\| )?image::.*(?:\n[ \t]+:.*)*", re.M)
_LINE = re.compile(r".+\n?|\n")


@dataclass(frozen=True, slots=True)
class Passage:
    """`text` stands in the source at `start`, under `heading` and the document's `title`."""

    start: int
    text: str
    title: str
    heading: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def lines_in(self, source: str) -> Locator:
        return Locator.of(source, self.start, self.end)

    @property
    def topic(self) -> str:
        return " > ".join(filter(None, dict.fromkeys((self.title, self.heading))))


def split_passages(source: str) -> list[Passage]:
    """All the text after the front matter, but for passages of nothing but headings and links."""
    passages: list[Passage] = []
    title = heading = ""
    for blocks in _grouped(source):
        start, end = blocks[0].start, blocks[-1].end
        headings = [block.heading for block in blocks if block.heading]
        title = title or next(iter(headings), "")
        heading = blocks[0].heading or heading
        if any(has_words(source[b.start : b.end]) for b in blocks if not b.heading):
            passages.append(Passage(start, source[start:end].rstrip(), title, heading))
        heading = headings[-1] if headings else heading
    return passages


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    heading: str = ""
    is_code: bool = False
    is_listing: bool = False  # Long code.


def has_words(text: str) -> bool:
    return any(character.isalpha() for character in _UNSEEN.sub("", _RST_IMAGE.sub("", text)))


def _grouped(source: str) -> Iterator[list[Block]]:
    group: list[Block] = []
    for block in _short_blocks(source):
        text = source[block.start : block.end]
        if not block.heading and "://" in text and not has_words(text):
            # Badges hold no fact, and a small model lists their addresses without end.
            if group:
                yield group
            group = []
            continue
        if group and not all(member.heading for member in group):
            start = group[0].start
            new_section = block.heading and group[-1].end - start >= _SHORT_SECTION
            at_listing = block.is_listing != group[-1].is_listing
            if new_section or at_listing or block.end - start > PASSAGE_CHARS:
                # A heading belongs with what follows it.
                carried = [group.pop()] if group[-1].heading else []
                yield group
                group = carried
        group.append(block)
    if group:
        yield group


def _short_blocks(source: str) -> Iterator[Block]:
    for block in blocks_of(source, code_apart=False):
        for start, end in _pieces(source, block.start, block.end):
            yield replace(block, start=start, end=end)


def blocks_of(source: str, *, code_apart: bool = True) -> Iterator[Block]:
    """The headings, paragraphs and fenced code after the front matter."""
    for start, end in _paragraphs(source, code_apart):
        if not _FENCE.match(source, start) and (found := _HEADING.match(source, start, end)):
            words = (found[1] or found[2]).strip("# \t")
            if len(words) <= _SHORT_SECTION:
                yield Block(start, found.end(), words)
                start = found.end() + 1
        if start < end:
            is_code = bool(_FENCE.match(source, start))
            yield Block(start, end, "", is_code, is_code and end - start > _LONG_LISTING)


def _paragraphs(source: str, code_apart: bool) -> Iterator[tuple[int, int]]:
    """Runs of lines between blank ones. A fenced block is one run, whatever it holds."""
    front_matter = _FRONT_MATTER.match(source)
    start: int | None = None
    fence = ""
    for line in _LINE.finditer(source, front_matter.end() if front_matter else 0):
        text = line[0]
        ends_run = not fence and (text.isspace() or text.startswith("#"))
        if ends_run and start is not None:
            yield start, line.start()
            start = None
        if start is None and not text.isspace():
            start = line.start()
        if marks := _FENCE.match(text):
            # Tildes under a line of text are a reStructuredText heading.
            underlines = marks[1][0] == "~" and start != line.start()
            opens, closes = not fence and not underlines, fence and marks[1].startswith(fence)
            fence = marks[1] if opens else "" if closes else fence
            cut = line.start() if opens else line.end()
            if code_apart and (opens or closes) and start is not None and start < cut:
                yield start, cut
                start = cut if opens else None
    if start is not None:
        yield start, len(source)


def _pieces(source: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A paragraph whole if it fits, else its sentences, and those cut only if they must be."""
    if end - start <= PASSAGE_CHARS:
        yield start, end
        return
    for first, last in sentences(source[start:end]):
        yield from bounded(source, first + start, last + start)


def bounded(source: str, first: int, last: int) -> Iterator[tuple[int, int]]:
    """A sentence whole, or in pieces if it is far too long for one."""
    while last - first > 2 * PASSAGE_CHARS:
        window = source[first : first + PASSAGE_CHARS]
        cut = first + (window.rfind("\n") + 1 or window.rfind(" ") + 1 or PASSAGE_CHARS)
        yield first, cut
        first = cut
    yield first, last


class SentenceIndex:
    def __init__(self, text: str) -> None:
        self._text = text
        self.all = set(sentences(text))

    def holding(self, quotes: Iterable[str]) -> set[tuple[int, int]]:
        """Those that hold any part of any of the quotes."""
        spans = [span for quote in quotes for span in find_quotes(quote, self._text)]
        return {
            (start, end)
            for start, end in self.all
            if any(span.start < end and start < span.end for span in spans)
        }

    def texts(self, ranges: Iterable[tuple[int, int]]) -> list[str]:
        return [self._text[start:end].strip() for start, end in sorted(ranges)]
