"""Whether a statement is fit to be a claim, and what of a passage a reply has left undone."""

import re
from collections import defaultdict
from collections.abc import Iterable

from assay.knowledge.text.passages import Passage, SentenceIndex
from assay.knowledge.text.support import (
    content_stems,
    sentence_around,
    why_unconditional,
    why_unsupported,
)
from assay.runtime.quotes.finding import Span

NO_FACT = "It states no fact."

_LONGEST_STATEMENT = 500
_WORDS_OF_A_FACT = 3  # So many that no claim has may be the other half of a sentence.
_FILLER = re.compile(
    r"""(?ix)
      ^\W*(?: welcome\b | thank(?:s|\ you)\b | (?:we|i)\ hope | feel\ free | enjoy\b | let['\u2019]s
            | here(?:['\u2019]s|\ is|\ are)\b | (?:please\ )?(?:see|check\ out|refer\ to)\s
            | for\ more\ (?:information|details)
            | (?:in\ )?this\ (?:document|page|section|guide|tutorial)
              ,?\ (?:describes|explains|covers|shows|we|you\ will) )
    | [?\uff1f]\W*$
    """
)
# Small models cut a long sentence at its commas, and call each piece a fact.
_FRAGMENT = re.compile(
    r"(?:and|or|but|that|which|from|with|as|to|of|so|such|is|are|when|where|because) |.*[:,]$"
)
_LISTING = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+$", re.MULTILINE)
_WHOLE = re.compile(r"^(?:[-*+|]|\d+[.)]) |[.!。\uff01]\W*$")


def flaw_in(statement: str, span: Span, passage: Passage, document: str) -> str | None:
    """What is wrong with a statement that is to rest on `span` of the passage, or None."""
    if _is_filler(statement):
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
        if _WHOLE.search(s) and not _is_filler(s) and s not in head
    ]
    rows = [row for row in rest if row.startswith("|")]
    # A row means nothing without the head of its table.
    return "\n".join([*(s for s in rest if s not in rows), *([head, *rows] if rows else [])])


def _is_filler(statement: str) -> bool:
    is_one_word = statement.isascii() and " " not in statement
    return is_one_word or len(content_stems(statement)) < 2 or bool(_FILLER.search(statement))
