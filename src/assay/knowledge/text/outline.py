"""A source's sentences, each with the context that it needs to be read alone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest

from assay.knowledge.text.listings import as_inline_code, options_in
from assay.knowledge.text.markup import ITEM, TABLE_RULE, cells_of, is_only_links, pieces_of, plain
from assay.knowledge.text.notes import note_title
from assay.knowledge.text.passages import Block, blocks_of, has_words
from assay.knowledge.text.restructured import as_markdown
from assay.knowledge.text.support import content_stems, is_filler, wording
from assay.knowledge.text.withdrawn import standing_text

_LONGEST_CONTEXT = 400
_REFERS_BACK = re.compile(
    r"(?i)\W*(?:(?:if|when|once|unless|after|before) (?:[^,]*, )?)?(?:its?|they|their|this|these"
    r"|that|those|s?he|his|her|such|otherwise|instead|then|however|but|the (?:former|latter)"
    r"|(?:yes|no)(?=[,.!]))\b"
)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, list item, table row, heading or listing, at `source[start:end]`."""

    start: int
    end: int
    text: str  # On one line and without markup. A row's cells follow their columns' names.
    topic: str
    may_be_fact: bool
    quote_start: int  # Before `start`, if it speaks of the sentences before it.
    earlier: str = ""  # Those sentences.
    lead_in: str = ""  # What introduces its list: "Never do these:" turns each item round.

    @property
    def statement(self) -> str:
        return " ".join(filter(None, (self.lead_in, self.earlier, self.text)))

    def introduces(self, other: "Sentence") -> bool:
        return self.text.endswith(":") and other.lead_in.endswith(self.text)


class Outline:
    def __init__(self, source: str, name: str = "") -> None:
        self.source, self.text = source, standing_text(source, name)
        if name.lower().endswith(".rst"):
            self.text = as_markdown(self.text)
        self.sentences = _Reader(self.text, name).read()
        self._starts = [sentence.start for sentence in self.sentences]
        self._ends = [sentence.end for sentence in self.sentences]

    @staticmethod
    @lru_cache(maxsize=4)
    def of(source: str, name: str = "") -> "Outline":
        return Outline(source, name)

    @property
    def facts(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.may_be_fact]

    def numbers_within(self, start: int, end: int) -> range:
        """Of the sentences that hold any part of `source[start:end]`."""
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def within(self, start: int, end: int) -> list[Sentence]:
        return [self.sentences[number] for number in self.numbers_within(start, end)]


def likeliest(statement: str, named: list[Sentence], others: Iterable[Sentence] = ()) -> Sentence:
    """The sentence that a statement is about: a quote can stand twice, or beside the right one."""
    said = content_stems(statement)

    def fit(sentence: Sentence) -> tuple[bool, int, bool, int]:
        around = content_stems(f"{sentence.topic} {sentence.statement}")
        is_same = wording(statement) == wording(sentence.text)
        own = len(said & content_stems(sentence.text))
        return is_same, len(said & around) if own else 0, sentence in named, own

    return max([*named, *others], key=fit)


class _Reader:
    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._blocks = list(blocks_of(text))
        self._levels = _levels(text, self._blocks)
        self._title = note_title(text, name, _heading_over_all(self._levels))
        self._headings: list[Block] = []  # Those above this place.
        self._topic = plain(self._title)
        self._last: Sentence | None = None
        self._leads: list[tuple[int, str]] = []  # What introduces the next item, by its indent.
        self._item: Sentence | None = None  # The opening of the latest.
        self._columns: list[str] = []

    def read(self) -> list[Sentence]:
        found: list[Sentence] = []
        for block in self._blocks:
            text = self._text[block.start : block.end]
            if block.heading:
                self._enter(block)
                found.append(self._sentence(block.start, text, may_be_fact=False))
                continue
            if block.is_code:
                self._add_code(found, self._sentence(block.start, text, may_be_fact=False))
                self._last = None
                continue
            indent = len(text) - len(text.lstrip())
            for start, end in pieces_of(text):
                if TABLE_RULE.fullmatch(piece := text[start:end].strip()) and self._last:
                    head = found[-1] = replace(found[-1], may_be_fact=False)
                    self._columns = cells_of(self._text[head.start : head.end])
                elif piece:
                    found.append(self._next(block.start + start, text[start:end], start <= indent))
                    self._last = found[-1]
            if self._columns:  # A row introduces nothing.
                self._last, self._columns = None, []
        # What introduces a list is no fact by itself: it is a part of each item.
        return [
            replace(one, may_be_fact=False) if after and one.introduces(after) else one
            for one, after in zip_longest(found, found[1:])
        ]

    @property
    def _heading(self) -> str:
        return plain(self._headings[-1].heading) if self._headings else ""

    @property
    def _is_introduced(self) -> bool:
        return bool(self._last and self._last.text.endswith(":") and not self._last.lead_in)

    def _enter(self, heading: Block) -> None:
        above = (other for other in self._headings if self._levels[other] < self._levels[heading])
        self._headings = [*above, heading]
        names = map(plain, (self._title, *(block.heading for block in self._headings)))
        self._topic = " > ".join(filter(None, dict.fromkeys(names)))
        self._last, self._leads = None, []

    def _sentence(self, at: int, written: str, *, may_be_fact: bool) -> Sentence:
        start, end = at + len(written) - len(written.lstrip()), at + len(written.rstrip())
        return Sentence(start, end, plain(written), self._topic, may_be_fact, start)

    def _add_code(self, found: list[Sentence], whole: Sentence) -> None:
        """A command means little without the words that introduce it, and they without it."""
        written, lead = self._text[whole.start : whole.end], self._last
        if options := options_in(written):
            for start, end, text in options:
                option = self._sentence(whole.start + start, written[start:end], may_be_fact=True)
                found.append(replace(option, text=text))
        elif len(written) > _LONGEST_CONTEXT or not (code := as_inline_code(written)):
            found.append(whole)
        elif not lead:  # After other code, it may be what that prints, or a bad example's rest.
            is_first = bool(self._headings) and found[-1].start == self._headings[-1].start
            named = replace(whole, text=code, lead_in=_as_lead_in(self._heading), may_be_fact=True)
            found.append(named if is_first else whole)
        elif _is_unfinished(lead.text):
            found[-1] = replace(lead, end=whole.end, text=f"{lead.text} {code}", may_be_fact=True)
        else:
            earlier = f"{lead.earlier} {lead.text}".strip()
            found.append(
                replace(lead, start=whole.start, end=whole.end, text=code, earlier=earlier)
            )

    def _next(self, at: int, written: str, opens_block: bool) -> Sentence:
        found = self._sentence(at, written, may_be_fact=True)
        before = self._text[max(found.start - 40, 0) : found.start].rpartition("\n")[2]
        if self._columns and "|" in written:
            cells = zip(
                [*self._columns, *[""] * written.count("|")], cells_of(written), strict=False
            )
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            found = replace(found, text=text, lead_in=self._last.lead_in if self._last else "")
        elif not before.strip() and (mark := ITEM.match(self._text, found.start, found.end)):
            found = self._sentence(mark.end(), self._text[mark.end() : found.end], may_be_fact=True)
            self._leads = [lead for lead in self._leads if lead[0] < len(before)]
            found = replace(found, lead_in=self._lead_in() or self._under_heading(found))
            self._leads.append((len(before), found.text))
            self._item = found
        else:
            term = self._term_above(len(before)) if opens_block else ""
            found = self._prose(found, opens_block and (not before or self._is_introduced), term)
        is_fact = (
            has_words(found.statement)
            and not self._is_navigation(written)
            and not is_filler(found.text, f"{found.lead_in} {found.earlier}")
        )
        return replace(found, may_be_fact=is_fact)

    def _term_above(self, indent: int) -> str:
        """An item that is no whole sentence is what the paragraphs indented under it are about."""
        item = self._item
        if not (item and self._leads and self._leads[-1][1] == item.text):
            return ""
        is_term = 0 <= self._leads[-1][0] < indent and not item.text.endswith(".")
        return f"{item.lead_in} {_as_lead_in(item.text)}".strip() if is_term else ""

    def _is_navigation(self, written: str) -> bool:
        """A bar of links, or a table of contents. Links that a sentence introduces are its list."""
        is_introduced = bool(self._leads) and self._leads[0][0] < 0
        return is_only_links(written, inner=not is_introduced)

    def _prose(self, found: Sentence, opens_paragraph: bool, term: str) -> Sentence:
        last = self._last
        if term:
            found = replace(found, lead_in=term)
        elif opens_paragraph:
            # A paragraph after "We rejected this:" is introduced as an item would be.
            lead_in = last.text if last and last.text.endswith(":") else ""
            found, self._leads = replace(found, lead_in=lead_in), []
        elif last:
            found = replace(found, lead_in=last.lead_in)
        if found.text.endswith(":"):
            self._leads[-1:] = [(self._leads[-1][0] if self._leads else -1, found.text)]
        if not _REFERS_BACK.match(found.text) or (last and found.lead_in == last.text):
            return found
        if last is None:
            return replace(found, lead_in=_as_lead_in(self._heading))
        if found.start - last.quote_start > _LONGEST_CONTEXT:
            return replace(found, quote_start=last.start, earlier=last.text)
        earlier = f"{last.earlier} {last.text}".strip()
        return replace(found, quote_start=last.quote_start, earlier=earlier, lead_in=last.lead_in)

    def _lead_in(self) -> str:
        return " ".join(_as_lead_in(text) for _, text in self._leads)

    def _under_heading(self, item: Sentence) -> str:
        """An item that is no sentence completes its heading, as under "Rejected options"."""
        is_open = self._heading.rstrip("_*").endswith((":", "...", "…"))  # "Ferry does not..."
        return _as_lead_in(self._heading) if is_open or not item.text.endswith(".") else ""


def _levels(text: str, blocks: list[Block]) -> dict[Block, int]:
    """Of each heading. Underlines rank in the order in which they first appear."""
    levels, underlines = {}, dict[str, int]()
    for block in blocks:
        if block.heading:
            written = text[block.start : block.end].rstrip()
            marks = len(written) - len(written.lstrip("#"))
            levels[block] = marks or underlines.setdefault(written[-1], len(underlines) + 1)
    return levels


def _heading_over_all(levels: dict[Block, int]) -> str:
    """The first heading, unless it is one of several alike, as a changelog's versions are."""
    first = next(iter(levels), None)
    is_over_all = first and sum(level <= levels[first] for level in levels.values()) == 1
    return first.heading if first and is_over_all else ""


def _as_lead_in(text: str) -> str:
    return text if text[-1:] in ".:?!" else f"{text}:"


def _is_unfinished(text: str) -> bool:
    return text.endswith(":") or text[-1:].isalnum()
