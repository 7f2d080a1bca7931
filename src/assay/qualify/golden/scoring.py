"""Holding what a model extracted from one source against the facts that it is known to have."""

from collections.abc import Sequence

from msgspec import Struct

from assay.core.errors import Cause
from assay.knowledge.ingest.extraction.task import (
    Extracted,
    ProvenClaim,
    QuoteCounts,
    RejectedClaim,
)
from assay.knowledge.text.numbers import in_figures, numbers_in, quantities_in
from assay.knowledge.text.passages import SentenceIndex
from assay.knowledge.text.support import content_stems
from assay.qualify.golden.sources import ExpectedClaim, LabelledSource
from assay.runtime.denials import denies

_LEAST_OVERLAP = 0.6


class SourceScore(Struct, kw_only=True):
    source: str
    matched: list[tuple[str, str]]  # An expected statement, and the model's.
    missed: list[str]
    unexpected: list[str]  # Kept claims that match no expected one.
    rejected: list[RejectedClaim]
    misplaced: list[str]  # Kept claims whose locator is not exact.
    unread: list[Cause]
    quotes: QuoteCounts
    filler: int  # Sentences that state no expected fact.
    filler_proposed: list[str]

    @property
    def expected(self) -> int:
        return len(self.matched) + len(self.missed)

    @property
    def kept(self) -> int:
        return len(self.matched) + len(self.unexpected)


def score(source: LabelledSource, findings: Extracted) -> SourceScore:
    text = source.text
    sentences = SentenceIndex(text)
    # One statement is one page, however often it is proposed.
    kept = list({claim.statement.casefold(): claim for claim in findings.claims}.values())
    pairs = one_to_one([_candidates(fact, kept, sentences) for fact in source.claims])
    filler = source.filler
    proposed = sentences.holding(claim.quote for claim in findings.claims)
    proposed |= sentences.holding(claim.quote for claim in findings.rejected)
    return SourceScore(
        source=source.name,
        matched=[(source.claims[f].statement, kept[c].statement) for f, c in sorted(pairs.items())],
        missed=[fact.statement for f, fact in enumerate(source.claims) if f not in pairs],
        unexpected=[claim.statement for c, claim in enumerate(kept) if c not in pairs.values()],
        rejected=findings.rejected,
        misplaced=[claim.statement for claim in kept if not claim.locator.holds(claim.quote, text)],
        unread=findings.unread,
        quotes=findings.quotes,
        filler=len(filler),
        filler_proposed=sentences.texts(filler & proposed),
    )


def likeness(expected: str, claimed: str) -> float:
    """The share of their words that two statements have in common, or 0 if they are other facts."""
    if denies(expected) != denies(claimed) or not _has_the_numbers(expected, claimed):
        return 0
    one, other = (content_stems(in_figures(text)) for text in (expected, claimed))
    overlap = 2 * len(one & other) / (len(one) + len(other) or 1)
    return overlap if overlap >= _LEAST_OVERLAP else 0


def one_to_one(candidates: Sequence[Sequence[int]]) -> dict[int, int]:
    """As many pairs as there can be, given for each fact the claims that fit it, the best first."""
    fact_of: dict[int, int] = {}

    def place(fact: int, tried: set[int]) -> bool:
        for claim in candidates[fact]:
            if claim not in tried:
                tried.add(claim)
                if claim not in fact_of or place(fact_of[claim], tried):
                    fact_of[claim] = fact
                    return True
        return False

    for fact in range(len(candidates)):
        place(fact, set())
    return {fact: claim for claim, fact in fact_of.items()}


def _has_the_numbers(expected: str, claimed: str) -> bool:
    given = quantities_in(claimed)
    return all(
        any(number == other and (unit is None or unit == its) for other, its in given)
        for number, unit in quantities_in(in_figures(expected, lone_one=False))
    )


def _without_borrowed_numbers(statement: str, sentence: str) -> str:
    """In "Ferry 4.2 reads tar files" the version is from a heading, and names the subject."""
    own = numbers_in(sentence)
    return " ".join(word for word in statement.split() if numbers_in(word) <= own)


def _candidates(
    fact: ExpectedClaim, kept: Sequence[ProvenClaim], sentences: SentenceIndex
) -> list[int]:
    """A claim must rest on the fact's own sentence, or a like one beside it could pass for it."""
    home = sentences.holding([fact.quote])
    statement = _without_borrowed_numbers(fact.statement, " ".join(sentences.texts(home)))
    fits = {
        number: fit
        for number, claim in enumerate(kept)
        if (fit := likeness(statement, claim.statement))
        if home & sentences.holding([claim.quote])
    }
    return sorted(fits, key=fits.__getitem__, reverse=True)
