"""A critique that the user asked for, and what they are told of it."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from assay.core.errors import Cause, ExitCode, ended_by
from assay.core.views.remedies import REMEDIES, REMEDIES_OUTSIDE_SUITES
from assay.core.views.text import coloured, dim, one_line
from assay.judge.critic import Critique, critique
from assay.judge.qualifications import ROLE
from assay.runtime.session import Setup, open_session

_REMEDIES = REMEDIES_OUTSIDE_SUITES | {
    Cause.JUDGE_UNQUALIFIED: (
        f"{REMEDIES[Cause.JUDGE_UNQUALIFIED]} --advisory shows its opinion all the same."
    ),
    Cause.CONTEXT_OVERFLOW: (
        "The work is never cut. Split it, or give the judge an alias with a wider `context`."
    ),
}


class Report(Critique, frozen=True, kw_only=True):
    run: str
    model: str
    exit_code: ExitCode


async def critique_in_a_run(
    setup: Setup,
    reference: str | None,
    work: str,
    criteria: Sequence[str],
    *,
    task: str | None,
    advisory: bool,
) -> Report:
    async with open_session("critique", setup) as session:
        judge = session.model(reference, ROLE)
        result = await critique(
            session.reading([work]), judge, work, criteria, task=task, advisory=advisory
        )
        session.exit_code = _exit_code(result)
    return Report(
        **structs.asdict(result),
        run=session.name,
        model=judge.spec.reference,
        exit_code=session.exit_code,
    )


def _exit_code(result: Critique) -> ExitCode:
    if result.opinion:
        return ExitCode.FAILED if result.verdict == "fail" else ExitCode.PASSED
    return ended_by(result.cause, had_begun=any(finding.opinion for finding in result.findings))


def report_lines(report: Report) -> Iterator[str]:
    for finding in report.findings:
        said = finding.opinion or "error"
        mark = f"{said:<5}" if report.advisory else coloured(said, f"{said:<5}")
        yield f"{mark} {one_line(finding.criterion)}"
        notes = finding.issues if finding.opinion == "fail" else ()
        yield from (f"      - {one_line(note)}" for note in notes)
        if finding.quote:
            yield dim(f'      quoting "{one_line(finding.quote)}"')
        is_the_conclusion = (finding.cause, finding.detail) == (report.cause, report.detail)
        if finding.cause and not is_the_conclusion:
            yield f"      {finding.cause}: {one_line(finding.detail)}"
    if report.findings:
        yield ""
    yield from _conclusion(report)


def _conclusion(report: Report) -> Iterator[str]:
    model = one_line(report.model)
    if report.cause:
        yield f"{coloured('error', 'NO VERDICT')} {report.cause}: {one_line(report.detail)}"
        if remedy := _REMEDIES.get(report.cause):
            yield remedy
    elif report.advisory:
        yield f"ADVISORY The opinion of {model} is {report.opinion}. This is not a verdict."
    else:
        yield f"{coloured(report.verdict)} judged by {model}"
