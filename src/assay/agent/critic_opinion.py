"""One criterion, one work, one strictly decoded answer. Whether it counts is decided elsewhere."""

from typing import Literal

from msgspec import Struct

from assay.encoding import shorten
from assay.errors import Cause
from assay.models.model import Model
from assay.models.records import Request
from assay.verify.loop import Proposal, Question, Refused, Rejected, decide
from assay.verify.quotes import find_quote
from assay.verify.session import Session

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
        verify=lambda said: _verify(said, work),
    )
    decision = await decide(session, question)
    if not isinstance(decision, Refused):
        return decision.value
    cause = decision.cause or Cause.INVALID_DECISION
    if cause is Cause.INVALID_DECISION:
        detail = f"The judge gave no usable verdict in two tries. {shorten(decision.reason, 300)}"
        return Opinion(None, cause=cause, detail=detail)
    return Opinion(None, cause=cause, detail=decision.reason)


def _verify(proposal: Proposal, work: str) -> Opinion:
    said = proposal.data
    found = said.get("issues") or ([said.get("reason") or ""] if said["verdict"] == "fail" else [])
    issues = tuple(dict.fromkeys(filter(None, map(str.strip, found))))
    if not (quote := (said.get("quote") or "").strip()):
        return Opinion(said["verdict"], issues)
    if (span := find_quote(quote, work)) is None:
        raise Rejected("The quote is not in the work. Copy it exactly, or leave it out.")
    return Opinion(said["verdict"], issues, span.text)
