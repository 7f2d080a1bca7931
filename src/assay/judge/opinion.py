"""What a judge said, read strictly. Whether it counts is decided elsewhere."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.errors import MODEL_CAUSES, Cause
from assay.models.model import Model
from assay.models.records import Reply, Request, Token
from assay.runtime.loop import Proposal, Question, Refused, Rejected, decide
from assay.runtime.quotes.finding import find_quote
from assay.runtime.session import Session

Verdict = Literal["pass", "fail"]
Stage = Literal["word", "reason", "thinking"]

# The bounds in the schema that is sent only stop a model's loops. Where a server does not enforce
# them, a clear verdict with a fourth issue is still a verdict.
_READABLE = {
    "type": "object",
    "properties": {
        "reason": {"type": ["string", "null"]},
        "verdict": {"enum": ["pass", "fail"]},
        "issues": {"type": ["array", "null"], "items": {"type": "string"}},
        "quote": {"type": ["string", "null"]},
    },
    "required": ["verdict"],
    "additionalProperties": False,
}
# An apostrophe within or after a word opens no quotation.
_QUOTATION = re.compile(
    r"""\u201c([^\u201c\u201d]+)\u201d|"([^"]+)"|(?<!\w)['\u2018](\w.{0,300}?)['\u2019](?!\w)"""
)
_ANY_TEXT = re.IGNORECASE | re.DOTALL
_OMISSION = re.compile(r"\[?(?:\.{3}|…)\]?")


class Opinion(Struct, frozen=True):
    verdict: Verdict | None
    issues: tuple[str, ...] = ()
    quote: str | None = None  # As it stands in the work.
    cause: Cause | None = None  # Why there is no verdict.
    detail: str = ""
    confidence: float | None = None  # The probability of the verdict, where the server gives one.
    stage: Stage | None = None  # How far the judge had to go.

    @property
    def would_recur(self) -> bool:
        """An outage, or a work that does not fit, would be the same for the next question."""
        return self.cause not in (
            None,
            Cause.JUDGE_UNSURE,
            *MODEL_CAUSES - {Cause.CONTEXT_OVERFLOW},
        )


def unsure(why: str) -> Opinion:
    return Opinion(None, cause=Cause.JUDGE_UNSURE, detail=why)


class Choice(NamedTuple):
    word: str
    confidence: float | None
    rest: str  # What else the reply says.


def read_choice(reply: Reply, one: str, other: str) -> Choice | None:
    """The one of two words with which a reply opens or ends, as a word that stands alone."""
    word = rf"(?:answer(?: is)?\W+)*({one}|{other})"
    opening = re.fullmatch(
        rf"\W*{word}(?!\w| \w)[\s*.,:;!)\u2013\u2014-]*(.*)", reply.text, _ANY_TEXT
    )
    closing = re.search(
        rf"(?:[.!?:\n]|\banswer is)[\s*]{{0,9}}{word}[\s*.]*\Z", reply.text, _ANY_TEXT
    )
    said = {found[1].casefold() for found in (opening, closing) if found}
    if len(said) != 1:
        return None
    chosen = said.pop()
    rest = opening[2] if opening else reply.text[: closing.start() + 1] if closing else ""
    tokens = _from_last(reply.tokens, reply.text.strip()) if reply.reasoning else reply.tokens
    rival = other if chosen == one else one
    return Choice(chosen, _chance(tokens if opening else tokens[::-1], chosen, rival), rest.strip())


def _from_last(tokens: Sequence[Token], text: str) -> Sequence[Token]:
    """The tokens from where `text` was last written. They cover a reply's reasoning too."""
    start = "".join(token.text for token in tokens).rfind(text)
    ends = accumulate(len(token.text) for token in tokens)
    return [token for token, end in zip(tokens, ends, strict=True) if 0 <= start < end]


def _chance(tokens: Sequence[Token], word: str, other: str) -> float | None:
    """The probability of `word` against `other`, at the first place where it was written.

    None if the server gave none, or if the model would as soon have written something else.
    """
    for token in tokens:
        if _bare(token.text) == word:
            ours, theirs = (
                sum(chance for text, chance in token.top.items() if _bare(text) == wanted)
                for wanted in (word, other)
            )
            return ours / (ours + theirs) if ours + theirs > 0.5 else None
    return None


def _bare(token: str) -> str:
    return token.strip(' \n"*.,\u0120\u2581').casefold()  # Some servers leave a space in its code.


async def ask_for_reason(session: Session, judge: Model, request: Request, work: str) -> Opinion:
    """`request` asks for a reason and a verdict on `work`, in JSON."""
    question: Question[Opinion] = Question(
        purpose="reason",
        model=judge,
        request=request,
        accepts=_READABLE,
        verify=lambda said: _verify(said, work, request.messages[-1].content),
    )
    decision = await decide(session, question)
    if not isinstance(decision, Refused):
        return decision.value
    cause = decision.cause or Cause.INVALID_DECISION
    if cause is Cause.INVALID_DECISION:
        detail = f"The judge gave no usable verdict in two tries. {shorten(decision.reason, 300)}"
        return Opinion(None, cause=cause, detail=detail)
    return Opinion(None, cause=cause, detail=decision.reason)


def _verify(proposal: Proposal, work: str, asked: str) -> Opinion:
    said = proposal.data
    found = said.get("issues") or ([said.get("reason") or ""] if said["verdict"] == "fail" else [])
    distinct = dict.fromkeys(filter(None, map(str.strip, found)))
    issues = tuple(with_quotes_checked(issue, work, asked) for issue in distinct)
    span = None
    if (quote := (said.get("quote") or "").strip()) and not (span := find_quote(quote, work)):
        raise Rejected("The quote is not in the work. Copy it exactly, or leave it out.")
    verdict = said["verdict"]
    chance = _chance(
        _from_last(proposal.reply.tokens, '"verdict"'),
        verdict,
        "fail" if verdict == "pass" else "pass",
    )
    return Opinion(verdict, issues, span.text if span else None, confidence=chance, stage="reason")


def with_quotes_checked(issue: str, work: str, asked: str) -> str:
    """Marks quoted words that are neither the work's, nor from the criterion or task in `asked`.

    The verdict stands, since an issue may rightly quote what the work should have said.
    """

    def checked(quotation: re.Match[str]) -> str:
        parts = filter(str.strip, _OMISSION.split(quotation[quotation.lastindex or 0]))
        is_found = all(find_quote(part, work) or find_quote(part, asked) for part in parts)
        return quotation[0] if is_found else f"{quotation[0]} [not in the work]"

    return _QUOTATION.sub(checked, issue)
