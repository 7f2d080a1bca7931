"""One criterion, one work, one strictly decoded answer. Whether it counts is decided elsewhere."""

import re
from typing import Literal

from msgspec import Struct

from assay.core.encoding import shorten
from assay.core.errors import Cause
from assay.models.model import Model
from assay.models.records import Request
from assay.runtime.loop import Proposal, Question, Refused, Rejected, decide
from assay.runtime.quotes.finding import find_quote
from assay.runtime.session import Session

Verdict = Literal["pass", "fail"]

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
_OMISSION = re.compile(r"\[?(?:\.{3}|…)\]?")


class Opinion(Struct, frozen=True):
    verdict: Verdict | None
    issues: tuple[str, ...] = ()
    quote: str | None = None  # As it stands in the work.
    cause: Cause | None = None  # Why there is no verdict.
    detail: str = ""


async def ask_opinion(
    session: Session, judge: Model, request: Request, work: str, purpose: str
) -> Opinion:
    """`request` comes from `judge_request`, about this `work`."""
    question: Question[Opinion] = Question(
        purpose=purpose,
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
    issues = tuple(_with_quotes_checked(issue, work, asked) for issue in distinct)
    if not (quote := (said.get("quote") or "").strip()):
        return Opinion(said["verdict"], issues)
    if (span := find_quote(quote, work)) is None:
        raise Rejected("The quote is not in the work. Copy it exactly, or leave it out.")
    return Opinion(said["verdict"], issues, span.text)


def _with_quotes_checked(issue: str, work: str, asked: str) -> str:
    """Marks quoted words that are neither the work's, nor from the criterion or task in `asked`.

    The verdict stands, since an issue may rightly quote what the work should have said.
    """

    def checked(quotation: re.Match[str]) -> str:
        parts = filter(str.strip, _OMISSION.split(quotation[quotation.lastindex or 0]))
        is_found = all(find_quote(part, work) or find_quote(part, asked) for part in parts)
        return quotation[0] if is_found else f"{quotation[0]} [not in the work]"

    return _QUOTATION.sub(checked, issue)
