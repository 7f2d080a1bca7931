"""The one critic: a fresh context for each criterion, and no verdict from an unproven judge."""

from collections.abc import Sequence

from msgspec import Struct, structs

from assay.core.encoding import shorten
from assay.core.errors import MODEL_CAUSES, Cause, InputError
from assay.judge.opinion import Opinion, Verdict, ask_opinion
from assay.judge.prompt import judge_request
from assay.judge.trust import trust_in
from assay.models.model import Model
from assay.runtime.privacy.confinement import UNCONFINED, Confinement
from assay.runtime.session import Session


class Finding(Struct, frozen=True):
    """What the judge said of one criterion."""

    criterion: str
    opinion: Verdict | None
    issues: tuple[str, ...] = ()
    quote: str | None = None
    cause: Cause | None = None
    detail: str = ""


class Critique(Struct, frozen=True, kw_only=True):
    verdict: Verdict | None = None  # The only field that may gate anything.
    issues: list[str] = []
    cause: Cause | None = None  # Why the judge gave neither verdict nor opinion.
    detail: str = ""
    advisory: bool = False
    opinion: Verdict | None = None  # What the judge thinks, whether or not that counts.
    findings: list[Finding] = []


async def critique(
    session: Session,
    judge: Model,
    work: str,
    criteria: Sequence[str],
    *,
    task: str | None = None,
    advisory: bool = False,
    confinement: Confinement = UNCONFINED,
) -> Critique:
    """Judge `work` by each criterion. Unless `advisory`, the judge must qualify first."""
    require_criteria(criteria)
    if not advisory and (trust := await trust_in(session, judge)).cause:
        return _noted(session, Critique(cause=trust.cause, detail=trust.detail))
    findings = []
    for criterion in dict.fromkeys(criteria):
        request = confinement.applied_to(judge_request(work, criterion, task))
        opinion = await ask_opinion(session, judge, request, work, "critique")
        findings.append(Finding(criterion, *structs.astuple(opinion)))
        if _would_recur(opinion):
            break
    return _noted(session, _sum_up(findings, advisory))


def require_criteria(criteria: Sequence[str]) -> None:
    if not criteria or not all(map(str.strip, criteria)):
        raise InputError("A critique needs at least one criterion, and none may be empty.")


def _would_recur(opinion: Opinion) -> bool:
    """An outage, or a work that does not fit, would be the same for the next criterion."""
    cause = opinion.cause
    return cause is not None and (cause is Cause.CONTEXT_OVERFLOW or cause not in MODEL_CAUSES)


def _sum_up(findings: list[Finding], advisory: bool) -> Critique:
    """One failed criterion fails the work, whatever an unanswered one would have said."""
    failed = [finding for finding in findings if finding.opinion == "fail"]
    unanswered = [finding for finding in findings if finding.cause]
    opinion: Verdict | None = "fail" if failed else None if unanswered else "pass"
    issues = [
        issue
        for finding in failed
        for issue in finding.issues or [f"It does not meet the criterion: {finding.criterion}"]
    ]
    return Critique(
        verdict=None if advisory else opinion,
        issues=list(dict.fromkeys(issues)),
        cause=None if opinion else unanswered[-1].cause,
        detail=unanswered[-1].detail if unanswered else "",
        advisory=advisory,
        opinion=opinion,
        findings=findings,
    )


def _noted(session: Session, result: Critique) -> Critique:
    said = shorten(" ".join(result.issues) or result.detail, 300)
    title = f"{'advisory ' if result.advisory else ''}critique: {result.opinion or result.cause}"
    session.journal.note(
        "critique", summary=f"{title}. {said}" if said else title, **structs.asdict(result)
    )
    return result
