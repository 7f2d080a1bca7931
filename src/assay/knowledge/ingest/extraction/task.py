"""Reading a source passage by passage, as a job for `solve`, and checking each claim."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct, structs

from assay.core.encoding import digest, shorten
from assay.core.errors import Cause
from assay.core.sentences import sentences
from assay.knowledge.ingest.extraction import prompt
from assay.knowledge.text.outline import Outline, Sentence
from assay.knowledge.text.passages import Passage, SentenceIndex, split_passages
from assay.knowledge.text.support import (
    content_stems,
    is_filler,
    sentence_around,
    why_unconditional,
    why_unsupported,
)
from assay.runtime.privacy.confinement import Confinement
from assay.runtime.quotes.finding import Locator, Span, find_quotes
from assay.solve import Evidence, Options, State

_AGAIN = " again"
_NOT_FOUND = "The quote is not in the passage. Copy exactly."

NO_FACT = "It states no fact."
_LONGEST_STATEMENT = 500
_WORDS_OF_A_FACT = 3  # So many that no claim has may be the other half of a sentence.
# Small models cut a long sentence at its commas, and call each piece a fact.
_FRAGMENT = re.compile(
    r"(?:and|or|but|that|which|from|with|as|to|of|so|such|is|are|when|where|because) |.*[:,]$"
)
_LISTING = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+$", re.MULTILINE)
_WHOLE = re.compile(r"^(?:[-*+|]|\d+[.)]) |[.!。\uff01]\W*$")


class ProposedClaim(Struct, frozen=True):
    statement: str
    quote: str

    @property
    def statements(self) -> list[str]:
        """Each sentence is a claim of its own. There is none if the model passes the quote over."""
        text = " ".join(self.statement.split()).removeprefix(prompt.FACT).lstrip()
        if text.rstrip(".").casefold() in ("", prompt.SMALL_TALK.casefold()):
            return []
        return [text[start:end].strip() for start, end in sentences(text)]


Reply = list[ProposedClaim]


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
    passed_over: list[str] = field(default_factory=list)  # What the model called small talk.
    quotes: QuoteCounts = field(default_factory=QuoteCounts)
    unread: list[Cause] = field(default_factory=list)  # For each passage whose calls all broke.


class Extraction:
    """A `solve.Task`. A step is a passage; one with sentences left over gets one more step.

    Claims stand or fall singly, so `verify` turns no reply away: what the state yields is the
    claims that passed, and the counts include every quote that was ever proposed.
    """

    def __init__(
        self, name: str, text: str, confinement: Confinement, seed: int | None = None
    ) -> None:
        self.name, self.text, self._confinement = name, text, confinement
        self._settings = structs.replace(prompt.SETTINGS, seed=seed)
        # Each round checks every reply again.
        self._flaw_in = cache(partial(flaw_in, document=f"{name}\n{text}"))
        # Named by what the model sees, so a repeated passage is read once, and one that a new
        # version of the file leaves unchanged is known.
        self.passages: dict[str, Passage] = {}
        for passage in split_passages(text):
            self.passages.setdefault(digest(prompt.question_for(passage)), passage)
        self.known: dict[str, list[Reply]] = {}  # The replies of earlier jobs, by passage.

    @property
    def options(self) -> Options:
        return Options(strategy="direct", max_tries=2, label=f"Reading {self.name}")

    def inputs(self) -> Mapping[str, bytes]:
        return {self.name: self.text.encode()}

    def pending(self, state: State) -> Iterator[str]:
        for key in self.passages:
            if key in self.known:
                continue
            if key not in state:
                yield key
            elif key + _AGAIN not in state and self._second_question(key, state[key]):
                yield key + _AGAIN

    def evidence(self, step: str, state: State) -> Evidence:
        key = step.removesuffix(_AGAIN)
        again = self._second_question(key, state[key]) if step != key else None
        return Evidence(
            again or prompt.question_for(self.passages[key]),
            prompt.INSTRUCTIONS,
            self._settings,
            examples=prompt.EXAMPLES,
            local_only=self._confinement.local_only,
            may_be_taped=self._confinement.may_be_taped,
        )

    def schema(self, step: str) -> dict[str, Any]:
        return prompt.schema_for(self.passages[step.removesuffix(_AGAIN)])

    def verify(self, step: str, proposal: Any, state: State) -> Reply:
        return msgspec.convert(proposal["claims"], Reply)

    def result(self, state: State) -> list[ProvenClaim]:
        return self.findings(state).claims

    def replies(self, key: str, state: State) -> list[Reply]:
        asked = [state[step] for step in (key, key + _AGAIN) if step in state]
        return self.known.get(key, asked)

    def lines_of(self, step: str) -> str:
        return str(self.passages[step.removesuffix(_AGAIN)].lines_in(self.text))

    def findings(self, state: State) -> Extracted:
        findings = Extracted()
        for key, passage in self.passages.items():
            self._check(passage, chain.from_iterable(self.replies(key, state)), findings)
        return findings

    def _second_question(self, key: str, reply: Reply) -> str | None:
        """A small model loses its place, so it is shown the sentences that came to nothing."""
        passage, findings = self.passages[key], Extracted()
        self._check(passage, reply, findings)
        factless = findings.passed_over + [
            r.quote for r in findings.rejected if r.reason == NO_FACT
        ]
        kept = [(claim.quote, claim.statement) for claim in findings.claims]
        if not reply or not (rest := rest_of(passage.text, factless, kept)):
            return None
        reasons = dict.fromkeys(r.reason for r in findings.rejected if r.reason != NO_FACT)
        complaints = [] if findings.claims else [shorten(reason) for reason in reasons][:3]
        return prompt.question_for(replace(passage, text=rest), complaints)

    def _check(self, passage: Passage, reply: Iterable[ProposedClaim], findings: Extracted) -> None:
        for proposed in dict.fromkeys(reply):
            if not (statements := proposed.statements):
                findings.passed_over.append(proposed.quote)
                continue
            spans = list(find_quotes(proposed.quote, passage.text))
            exact = [span.exact for span in spans[:1]]
            findings.quotes += QuoteCounts(1, exact.count(True), exact.count(False))
            for statement in statements:
                # Of several places, the first that bears the statement out is the one meant.
                flaws = [self._flaw_in(statement, span, passage) for span in spans]
                if None in flaws:
                    span = spans[flaws.index(None)]
                    at = Locator.of(self.text, passage.start + span.start, passage.start + span.end)
                    findings.claims.append(ProvenClaim(statement, span.text, at, passage.topic))
                else:
                    reason = next(filter(None, flaws), _NOT_FOUND)
                    lines = str(passage.lines_in(self.text))
                    findings.rejected.append(
                        RejectedClaim(statement, proposed.quote, lines, reason)
                    )


def flaw_in(statement: str, span: Span, passage: Passage, document: str) -> str | None:
    """What is wrong with a statement that is to rest on `span` of the passage, or None."""
    if is_filler(statement):
        return NO_FACT
    if len(statement) > _LONGEST_STATEMENT or _FRAGMENT.match(statement):
        return "A statement is one short, complete sentence with one fact."
    cited = sentence_around(passage.text, span.start, span.end)
    flaw = why_unsupported(statement, cited, f"{passage.topic}\n\n{passage.text}", document)
    return flaw or why_unconditional(statement, cited)


def rest_of(text: str, factless: Iterable[str], kept: Iterable[tuple[str, str]]) -> str:
    """The sentences, items and rows that may hold a fact which is not yet kept.

    `factless` are the quotes that were passed over, and `kept` the claims' quotes and statements.
    """
    prose = _LISTING.sub("", text)
    head = found[0] if (found := _TABLE_HEAD.search(prose)) else ""
    sentences = SentenceIndex(prose)
    covered: dict[tuple[int, int], set[str]] = defaultdict(set)
    for quote, statement in kept:
        for place in sentences.holding([quote]):
            covered[place] |= content_stems(f"{quote} {statement}")
    done = sentences.holding(factless) | {
        (start, end)
        for (start, end), stems in covered.items()
        if len(content_stems(prose[start:end]) - stems) < _WORDS_OF_A_FACT
    }
    rest = [
        s
        for s in sentences.texts(sentences.all - done)
        if _WHOLE.search(s) and not is_filler(s) and s not in head
    ]
    rows = [row for row in rest if row.startswith("|")]
    # A row means nothing without the head of its table.
    return "\n".join([*(s for s in rest if s not in rows), *([head, *rows] if rows else [])])
