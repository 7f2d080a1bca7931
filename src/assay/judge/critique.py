"""A critique that the user asked for, and what they are told of it."""

from collections.abc import Iterator

from assay.core.errors import Cause, ExitCode
from assay.core.views.blocks import Block, Items, Section, badge, dim
from assay.core.views.remedies import REMEDIES, REMEDIES_OUTSIDE_SUITES
from assay.core.views.text import percent
from assay.judge.critic import Critique, Finding

_REMEDIES = REMEDIES_OUTSIDE_SUITES | {
    Cause.JUDGE_UNQUALIFIED: (
        f"{REMEDIES[Cause.JUDGE_UNQUALIFIED]} --advisory shows its opinion all the same."
    ),
    Cause.CONTEXT_OVERFLOW: (
        "The work is never cut. Split it, or give the judge an alias with a wider `context`."
    ),
}


class CritiqueReport(Critique, frozen=True, kw_only=True):
    run: str
    model: str
    repeats: int
    exit_code: ExitCode


def critique_view(report: CritiqueReport) -> Iterator[Block]:
    for finding in report.findings:
        said = finding.opinion or "error"
        notes: list[Block] = [Items(finding.issues if finding.opinion == "fail" else ())]
        if finding.quote:
            notes.append(dim(f'quoting "{finding.quote}"'))
        if finding.cause and (finding.cause, finding.detail) != (report.cause, report.detail):
            notes.append(f"{finding.cause}: {finding.detail}")
        mark = said if report.advisory else badge(said, said)
        yield Section((mark, finding.criterion, dim(_how_sure(finding, report.repeats))), notes)
    sure = "" if report.confidence is None else f", {percent(report.confidence)} sure"
    if report.cause:
        yield badge("error", "NO VERDICT"), f"{report.cause}: {report.detail}"
        yield _REMEDIES.get(report.cause)
    elif report.advisory:
        opinion = f"The opinion of {report.model} is {report.opinion}{sure}."
        yield f"ADVISORY {opinion} This is not a verdict."
    else:
        yield badge(report.verdict), f"judged by {report.model}{sure}"


def _how_sure(finding: Finding, repeats: int) -> str:
    if not finding.opinion:
        return ""
    known = finding.confidence
    parts = ["confidence unknown" if known is None else f"confidence {percent(known)}"]
    parts += ["after thinking"] if finding.stage == "thinking" else []
    parts += [f"{finding.agreed} of {repeats} repeats agree"] if repeats > 1 else []
    return f"({', '.join(parts)})"
