"""Finding a model's quote in its source, and naming the lines that hold it.

Models drop Markdown marks, join lines and straighten punctuation, and that is repaired. Spelling
is not: one letter is all that parts "now" from "not". So every word, number and operator of a
quote must stand in the source, in order, with nothing between them but markup and articles.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from assay.runtime.quotes.tokens import LETTER, TextToken, tokenise

_ARTICLES = frozenset({"a", "an", "the"})
_STEPS_FOR_EACH_TOKEN = 4
_STEPS_FOR_ANY_SOURCE = 200_000
_INSIDE_A_WORD = regex.compile(rf"(?V1)(?<=[{LETTER}\d])(?=[{LETTER}\d])")
_OPENING_MARKS = regex.compile(r"(?r)(?:[*_`\[(\"\u201c]|<[a-z]+>)*")
_CLOSING_MARKS = regex.compile(r"(?:[*_`\"\u201d)]|</[a-z]+>|\](?:\([^()\n]*\)|\[[^\]\n]*\])?)*")
_STOPS = ".!?:;。\uff01\uff1f"
_LINE_BREAK = regex.compile(r"\r\n|\r|\n")
IN_COPY = "; copy "  # `page 2, L3-L4; copy L40-L41` is in an original, and in its converted text.
_LOCATOR = regex.compile(r"L([1-9][0-9]{0,8})(?:-L?([1-9][0-9]{0,8}))?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    """Where a quote stands. `text` is `source[start:end]`; `exact` if it needed no repair."""

    start: int
    end: int
    text: str
    exact: bool


def find_quote(quote: str, source: str) -> Span | None:
    """The first place where `quote` stands as it is, or else the first that a repair finds."""
    return next(find_quotes(quote, source), None)


def find_quotes(quote: str, source: str) -> Iterator[Span]:
    """Every place where `quote` stands as it is; with none, every place that a repair finds."""
    quote = quote.strip()
    if not quote:
        return
    found = False
    for span in _verbatim(quote, source):
        found = True
        yield span
    if not found:
        yield from _repaired(quote, source)


@lru_cache(maxsize=4)
def _tokens_of(source: str) -> list[TextToken]:
    return tokenise(source)


def _verbatim(quote: str, source: str) -> Iterator[Span]:
    start = source.find(quote)
    while start >= 0:
        end = start + len(quote)
        if not _cuts_a_token(source, start) and not _cuts_a_token(source, end):
            yield Span(start=start, end=end, text=quote, exact=True)
        start = source.find(quote, start + 1)


def _cuts_a_token(source: str, offset: int) -> bool:
    """`5 days` is not a quote of `2.5 days`, nor `safe` of `unsafe`."""
    tokens = _tokens_of(source)
    before = bisect_left(tokens, offset, key=lambda token: token.start) - 1
    inside = before >= 0 and offset < tokens[before].end
    return inside or bool(_INSIDE_A_WORD.match(source, offset))


def _repaired(quote: str, source: str) -> Iterator[Span]:
    wanted = tokenise(quote)
    if not wanted:
        return
    tokens = _tokens_of(source)
    # Only text that repeats itself without end uses these up, and there the quote is not found.
    steps_left = _STEPS_FOR_EACH_TOKEN * len(tokens) + _STEPS_FOR_ANY_SOURCE
    for first, token in enumerate(tokens):
        if not token.matches(wanted[0]):
            continue
        is_found, last = _follow(wanted, tokens, first)
        if (steps_left := steps_left - (last - first)) < 0:
            return
        if not is_found:
            continue
        start, end = token.start, tokens[last].end
        if not _cuts_a_token(source, start) and not _cuts_a_token(source, end):
            start, end = _with_marks(source, start, end, stop=quote.rstrip("\"'")[-1] in _STOPS)
            yield Span(start=start, end=end, text=source[start:end], exact=False)


def _follow(wanted: list[TextToken], tokens: list[TextToken], first: int) -> tuple[bool, int]:
    """Whether a match begins at `first`, and the index of the last token that was looked at."""
    at = first
    for token in wanted:
        while at < len(tokens) and not _stands_for(tokens[at], token):
            if not _may_be_dropped(tokens[at], token):
                return False, at
            at += 1
        if at == len(tokens):
            return False, at
        at += 1
    return True, at - 1


def _stands_for(token: TextToken, wanted: TextToken) -> bool:
    # A word of the sentence must not be found in the address of a link that the quote left out.
    return token.matches(wanted) and (wanted.in_markup or not token.in_address)


def _may_be_dropped(token: TextToken, wanted: TextToken) -> bool:
    if token.in_markup:
        # A quote may leave a link's address out, but one that gives it must get all of it right.
        return not wanted.in_markup
    # "A few" and "a little" mean the opposite of "few" and "little"; a capital A may be a name.
    return token.text in _ARTICLES and wanted.folded not in ("few", "little")


def _with_marks(source: str, start: int, end: int, *, stop: bool) -> tuple[int, int]:
    """Take in the marks that hug the words, so that `**Never** do` is not cut to `Never** do`."""
    opening = _OPENING_MARKS.match(source, 0, start)
    closing = _CLOSING_MARKS.match(source, end)
    start, end = opening.start() if opening else start, closing.end() if closing else end
    if stop and end < len(source) and source[end] in _STOPS and not _cuts_a_token(source, end + 1):
        closing = _CLOSING_MARKS.match(source, end + 1)
        end = closing.end() if closing else end + 1
    return start, end


@dataclass(frozen=True, slots=True, order=True)
class Locator:
    """A range of lines, counted from 1 as an editor counts them. Written `L12-L15`."""

    first: int
    last: int

    def __str__(self) -> str:
        return f"L{self.first}-L{self.last}"

    @classmethod
    def parse(cls, text: str) -> "Locator | None":
        if not (found := _LOCATOR.fullmatch(text.rpartition(IN_COPY)[2].strip())):
            return None
        first, last = int(found[1]), int(found[2] or found[1])
        return cls(first, last) if first <= last else None

    @classmethod
    def of(cls, source: str, start: int, end: int) -> "Locator":
        """The lines that hold `source[start:end]`."""
        starts = _line_starts(source)
        return cls(bisect_left(starts, start + 1), bisect_left(starts, max(end, start + 1)))

    def start_in(self, source: str) -> int:
        starts = _line_starts(source)
        return starts[self.first - 1] if self.first <= len(starts) else len(source)

    def read(self, source: str) -> str | None:
        """The text of these lines, or None if the source is shorter."""
        starts = _line_starts(source)
        if self.last > len(starts):
            return None
        end = starts[self.last] if self.last < len(starts) else len(source)
        return source[starts[self.first - 1] : end]

    def holds(self, quote: str, source: str) -> bool:
        """Whether `quote` stands verbatim on exactly these lines."""
        lines = self.read(source)
        if lines is None or not quote.strip():
            return False
        quote, lines = _LINE_BREAK.sub("\n", quote.strip()), _LINE_BREAK.sub("\n", lines)
        return quote in lines and quote.count("\n") == self.last - self.first


@lru_cache(maxsize=4)
def _line_starts(source: str) -> list[int]:
    # Not `splitlines`, which also breaks at form feeds and other characters that editors do not.
    return [0, *(found.end() for found in _LINE_BREAK.finditer(source))]
