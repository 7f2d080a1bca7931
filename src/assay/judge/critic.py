"""The one critic: a fresh context for each criterion, and no verdict from an unproven judge."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, structs

from assay.core.encoding import shorten
from assay.core.errors import Cause, InputError
from assay.judge.opinion import Opinion, Stage, Verdict, unsure
from assay.judge.prompt import Inquiry
from assay.judge.stages import drawn, meets
from assay.judge.trust import trust_in
from assay.models.model import Model
from assay.runtime.session import Session

_AGREEMENT = 0.75


class Finding(Struct, frozen=True):
    """What the judge said of one criterion."""

    criterion: str
    opinion: Verdict | None
    issues: tuple[str, ...] = ()
    quote: str | None = None
    cause: Cause | None = None
    detail: str = ""
    confidence: float | None = None
    stage: Stage | None = None
    agreed: int = 0  # Of the repeats.


class Critique(Struct, frozen=True, kw_only=True):
    verdict: Verdict | None = None  # The only field that may gate anything.
    issues: list[str] = []
    cause: Cause | None = None  # Why the judge gave neither verdict nor opinion.
    detail: str = ""
    advisory: bool = False
    opinion: Verdict | None = None  # What the judge thinks, whether or not that counts.
    confidence: float | None = None  # In the opinion. None where the server cannot tell.
    findings: list[Finding] = []


async def critique(
    session: Session,
    judge: Model,
    work: str,
    criteria: Sequence[str],
    *,
    task: str | None = None,
    advisory: bool = False,
    repeats: int = 1,
) -> Critique:
    """Judge `work` by each criterion. Unless `advisory`, the judge must qualify first."""
    if not criteria or not all(map(str.strip, criteria)):
        raise InputError("A critique needs at least one criterion, and none may be empty.")
    if repeats < 1:
        raise InputError(f"`repeats` is {repeats}. It must be at least 1.")
    asked = {"work": work, "criteria": list(criteria), "task": task}
    if not advisory and (trust := await trust_in(session, judge, criteria)).cause:
        return _noted(session, Critique(cause=trust.cause, detail=trust.detail), asked)
    findings = []
    for criterion in dict.fromkeys(criteria):
        opinion, agreed = await _repeated(session, judge, Inquiry(work, criterion, task), repeats)
        said = structs.asdict(opinion)
        findings.append(Finding(criterion, said.pop("verdict"), **said, agreed=agreed))
        if opinion.would_recur:
            break
    return _noted(session, _sum_up(findings, advisory), asked)


async def _repeated(
    session: Session, judge: Model, asked: Inquiry, repeats: int
) -> tuple[Opinion, int]:
    """With how many of the repeats agree.

    Only the first is asked as in calibration. The others can withdraw its verdict, but give none.
    """
    first = await meets(session, judge, asked)
    if not first.verdict or repeats == 1:
        return first, 1 if first.verdict else 0
    opinions = [first]
    for seed in range(1, repeats):
        opinions.append(await drawn(session, judge, asked, seed))
        if opinions[-1].would_recur:
            return opinions[-1], 0
    same = [opinion for opinion in opinions if opinion.verdict == first.verdict]
    if len(same) < _AGREEMENT * repeats:
        return unsure(f"Only {len(same)} of {repeats} repeats said {first.verdict}."), len(same)
    confidence = sum(opinion.confidence or 1 for opinion in same) / repeats
    return structs.replace(first, confidence=confidence), len(same)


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
    # A fail is as sure as the surest failed criterion, and a pass as its least sure one.
    known = [each.confidence for each in failed or findings if each.confidence is not None]
    is_known = opinion and known and (failed or len(known) == len(findings))
    return Critique(
        confidence=(max if failed else min)(known) if is_known else None,
        verdict=None if advisory else opinion,
        issues=list(dict.fromkeys(issues)),
        cause=None if opinion else unanswered[-1].cause,
        detail=unanswered[-1].detail if unanswered else "",
        advisory=advisory,
        opinion=opinion,
        findings=findings,
    )


def _noted(session: Session, result: Critique, asked: Mapping[str, object]) -> Critique:
    """With what was asked, so that a person can answer the same question in the report."""
    said = shorten(" ".join(result.issues) or result.detail, 300)
    title = f"{'advisory ' if result.advisory else ''}critique: {result.opinion or result.cause}"
    summary = f"{title}. {said}" if said else title
    session.journal.note("critique", summary=summary, **asked, **structs.asdict(result))
    return result
