"""From what a model proposed to the claims that are kept. Where it fails, the sentence stands."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from assay.core.errors import Cause
from assay.knowledge.ingest.checking import UNCHECKED, StatementChecker, Support
from assay.knowledge.ingest.extraction.task import ProposedClaim
from assay.knowledge.text.numbers import numbers_in
from assay.knowledge.text.outline import Outline, Sentence, likeliest
from assay.knowledge.text.passages import Passage
from assay.knowledge.text.support import content_stems, is_filler, may_be_small_talk, wording
from assay.runtime.quotes.finding import Locator, find_quotes

NO_FACT = "It states no fact."
_NOT_FOUND = "The quote is not in the passage."
_WITHDRAWN = "The quote is struck out or commented out."
_LONGEST_STATEMENT = 500
_BACKGROUND = 400
_LABEL = re.compile(r"^\w+: ")
# Small models cut a long sentence at its commas, and call each piece a fact.
_FRAGMENT = re.compile(
    r"(?:and|or|but|that|which|from|with|as|to|of|so|such|is|are|when|where|because) |.*[:,]$"
)


class ProvenClaim(Struct, frozen=True):
    statement: str
    quote: str  # The source's own text.
    locator: Locator
    topic: str


def quoted(outline: Outline, sentence: Sentence, statement: str | None = None) -> ProvenClaim:
    """A claim that rests on `sentence`, and by default is that sentence with its context."""
    start, end = sentence.quote_start, sentence.end
    quote, at = outline.source[start:end], Locator.of(outline.source, start, end)
    return ProvenClaim(statement or sentence.statement, quote, at, sentence.topic)


class RejectedClaim(Struct, frozen=True):
    statement: str
    quote: str
    passage: str  # Its lines.
    reason: str

    @property
    def was_found(self) -> bool:
        return self.reason != _NOT_FOUND


class QuoteCounts(Struct):
    """Counts of quotes. Those that are neither verbatim nor repaired were not in the passage."""

    proposed: int = 0
    verbatim: int = 0
    repaired: int = 0

    def __add__(self, other: "QuoteCounts") -> "QuoteCounts":
        return QuoteCounts(
            self.proposed + other.proposed,
            self.verbatim + other.verbatim,
            self.repaired + other.repaired,
        )


@dataclass
class Extracted:
    claims: list[ProvenClaim] = field(default_factory=list)
    rejected: list[RejectedClaim] = field(default_factory=list)
    unchecked: list[ProvenClaim] = field(default_factory=list)  # Rejected for want of a model.
    rescued: list[ProvenClaim] = field(default_factory=list)  # Claims that owe the model nothing.
    passed_over: list[str] = field(default_factory=list)  # What the model called small talk.
    quotes: QuoteCounts = field(default_factory=QuoteCounts)
    unread: list[Cause] = field(default_factory=list)  # For each passage whose calls all broke.

    @property
    def own(self) -> list[ProvenClaim]:
        """The model's own work, for an evaluation, which judges the unchecked in its own way."""
        return [*(claim for claim in self.claims if claim not in self.rescued), *self.unchecked]


@dataclass
class Findings:
    """Only a model that `is_vetted` is believed when it calls a sentence small talk."""

    outline: Outline
    checker: StatementChecker
    is_vetted: bool
    found: Extracted = field(default_factory=Extracted)

    async def add(self, passage: Passage, reply: Iterable[ProposedClaim]) -> None:
        sentences = self.outline.within(passage.start, passage.end)
        stated: dict[Sentence, list[str]] = defaultdict(list)
        small_talk: set[Sentence] = set()
        claims: dict[ProvenClaim, int] = {}
        for proposed in dict.fromkeys(reply):
            spans = list(find_quotes(proposed.quote, passage.text))
            places = ((passage.start + span.start, passage.start + span.end) for span in spans)
            named = [sentence for place in places for sentence in self.outline.within(*place)]
            if not (statements := proposed.statements):
                self.found.passed_over.append(proposed.quote)
                small_talk.update(named)
                continue
            exact = [span.exact for span in spans[:1]]
            self.found.quotes += QuoteCounts(1, exact.count(True), exact.count(False))
            for statement in statements:
                reason = _WITHDRAWN if spans else _NOT_FOUND
                if named:
                    sentence = likeliest(statement, named, sentences)
                    claim, support = await self._claim(statement, sentence)
                    if support.verdict == "pass":
                        claims[claim] = sentence.start
                        stated[sentence].append(claim.statement)
                        continue
                    if support is UNCHECKED:
                        self.found.unchecked.append(claim)
                    reason = support.reason
                lines = str(passage.lines_in(self.outline.source))
                self.found.rejected.append(RejectedClaim(statement, proposed.quote, lines, reason))
                small_talk.difference_update(named)
        for sentence in sentences:
            is_small_talk = self.is_vetted and sentence in small_talk and sentence not in stated
            if is_small_talk and may_be_small_talk(sentence.text):
                continue
            if sentence.may_be_fact and not await self._covers(stated[sentence], sentence):
                claims[whole := quoted(self.outline, sentence)] = sentence.start
                self.found.rescued.append(whole)
        self.found.claims += sorted(claims, key=claims.__getitem__)

    async def _claim(self, statement: str, sentence: Sentence) -> tuple[ProvenClaim, Support]:
        written = self.outline.text[sentence.start : sentence.end]
        copies = {wording(text) for text in (written, sentence.text, sentence.statement)}
        # A model may put a label of its own in front, such as "Table:".
        if copies & {wording(statement), wording(_LABEL.sub("", statement))}:
            support = Support("pass") if sentence.may_be_fact else Support("fail", NO_FACT)
            return quoted(self.outline, sentence), support
        claim = quoted(self.outline, sentence, statement)
        if is_filler(statement) or sentence.text.endswith("?"):
            return claim, Support("fail", NO_FACT)
        if len(statement) > _LONGEST_STATEMENT or _FRAGMENT.match(statement):
            return claim, Support("fail", "It is not one short, complete sentence.")
        said = content_stems(statement)
        if not said & content_stems(sentence.text):
            return claim, Support("fail", "The statement is not about its quote.")
        # Its subject may be named in the headings, or in the sentences before.
        headings = "".join(f"{heading}: " for heading in sentence.topic.split(" > ") if heading)
        before = self.outline.within(sentence.quote_start - _BACKGROUND, sentence.quote_start)
        background = " ".join(earlier.text for earlier in before if earlier.may_be_fact)
        if not (said - content_stems(headings + sentence.statement)) & content_stems(background):
            background = ""
        return claim, await self.checker.check(
            statement,
            sentence.statement,
            background=f"{background} {headings}".strip(),
            names=self.outline.text,
        )

    async def _covers(self, statements: list[str], sentence: Sentence) -> bool:
        """Whether they say all that the sentence does: a model may give half of it."""
        said = " ".join(statements)
        if sentence.statement in statements:
            return True
        if not said or numbers_in(sentence.text) - numbers_in(said):
            return False
        if content_stems(sentence.text) <= content_stems(said):
            return True
        return (await self.checker.follows(sentence.text, said)).verdict == "pass"
