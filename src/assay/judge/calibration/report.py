"""A calibration that the user asked for, and what they are told of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from assay.core.encoding import count_of, shorten
from assay.core.errors import CallError, Cause, ExitCode, ended_by
from assay.core.views.text import coloured, one_line, table
from assay.judge.calibration.bar import BAR, Side
from assay.judge.calibration.examples import Example, Examples
from assay.judge.calibration.running import Trial, Until, calibrate
from assay.judge.opinion import Opinion, Verdict
from assay.judge.prompt import PROMPT_VERSION
from assay.judge.qualifications import ROLE, entry_for, recorded
from assay.models.lockfile import Lockfile, Qualification
from assay.models.references import ModelSpec
from assay.runtime.session import Session, Setup, open_session

_MISTAKES_SHOWN = 8


class Mistake(Struct):
    criterion: str
    work: str
    label: Verdict
    said: Verdict | None
    detail: str

    @classmethod
    def of(cls, example: Example, opinion: Opinion) -> "Mistake":
        detail = opinion.detail or " ".join(opinion.issues)
        return cls(example.criterion, example.work, example.verdict, opinion.verdict, detail)


class Report(Struct, kw_only=True):
    run: str
    role: str = ROLE
    model: str
    identity: str | None
    prompt_version: str = PROMPT_VERSION
    examples: str
    outcome: Literal["qualified", "refused", "undecided"]
    qualified: bool | None
    false_passes: int
    false_fails: int
    bad: Side
    good: Side
    cause: Cause | None
    detail: str
    mistakes: list[Mistake]
    recorded_in: Path | None


async def qualify_judge(
    setup: Setup, reference: str | None, examples: Examples, until: Until
) -> Report:
    """Try the model afresh. A settled, live outcome replaces what assay.lock said of it."""
    lockfile = Lockfile(setup.config)
    lockfile.read()  # A file that could not take the outcome is better refused before the calls.
    async with open_session("models qualify", setup) as session:
        judge, identity, recorded_in = session.model(reference, ROLE), None, None
        try:
            info = await judge.probe()
        except CallError as error:
            trial = Trial.of(examples)
            trial.outage = Opinion(None, cause=error.cause, detail=error.detail)
        else:
            identity = info.identity
            trial = await calibrate(
                session, judge, examples, until, setup.concurrency or info.slots
            )
        score, outage, qualified = trial.score, trial.outage, trial.score.qualified
        if identity and qualified is not None and setup.tape_mode != "replay":
            _record(session, judge.spec, entry_for(judge.spec, identity, examples, score))
            recorded_in = lockfile.path
        report = Report(
            run=session.name,
            model=judge.spec.reference,
            identity=identity,
            examples=examples.name,
            outcome="undecided" if qualified is None else "qualified" if qualified else "refused",
            qualified=qualified,
            false_passes=score.bad.wrong,
            false_fails=score.good.wrong,
            bad=score.bad,
            good=score.good,
            cause=outage.cause if outage else None,
            detail=outage.detail if outage else "",
            mistakes=[Mistake.of(*mistake) for mistake in trial.mistakes],
            recorded_in=recorded_in,
        )
        session.exit_code = exit_code(report)
    return report


def _record(session: Session, spec: ModelSpec, entry: Qualification) -> None:
    earlier = recorded(session.config, spec, entry.identity)
    session.journal.note("qualification", summary=entry.summary, entry=entry)
    Lockfile(session.config).put(entry)
    if earlier and earlier.qualified != entry.qualified:
        outcome = "qualification" if earlier.qualified else "refusal"
        session.observer.notice(
            f"This replaces the {outcome} of {earlier.date}: {earlier.summary}."
        )


def exit_code(report: Report) -> ExitCode:
    if report.qualified is not None:
        return ExitCode.PASSED if report.qualified else ExitCode.FAILED
    return ended_by(report.cause, had_begun=report.identity is not None)


def report_lines(report: Report) -> Iterator[str]:
    colour = {"qualified": "pass", "refused": "fail", "undecided": "error"}[report.outcome]
    yield f"{coloured(colour, report.outcome.upper())} {one_line(report.model)} as {report.role}"
    if report.cause:
        yield f"{report.cause}: {one_line(report.detail)}"
    if report.bad.graded or report.good.graded:
        yield from _score_lines(report)
    if report.mistakes:
        yield ""
        yield from _mistake_lines(report.mistakes)
    yield ""
    if report.recorded_in:
        yield f"Recorded in {one_line(str(report.recorded_in))}. Commit it, and CI need not ask."
    else:
        yield "Nothing was recorded."


def _score_lines(report: Report) -> Iterator[str]:
    yield f"Examples: {one_line(report.examples)}. The bar: {BAR}."
    yield ""
    rows = [
        [name, f"{side.graded} of {side.total}", wrong, str(side.no_verdict), str(side.allowed)]
        for name, side, wrong in (
            ("bad", report.bad, f"{report.bad.wrong} passed"),
            ("good", report.good, f"{report.good.wrong} failed"),
        )
    ]
    yield from table(("drafts", "graded", "wrongly", "no verdict", "mistakes allowed"), rows)
    left = sum(side.total - side.graded for side in (report.bad, report.good))
    if left and not report.cause:
        yield f"The other {count_of(left, 'draft')} could not change this. --all grades them too."


def _mistake_lines(mistakes: list[Mistake]) -> Iterator[str]:
    rows = [
        [m.label, m.said or "nothing", *(one_line(shorten(t, 44)) for t in (m.criterion, m.work))]
        for m in mistakes[:_MISTAKES_SHOWN]
    ]
    yield from table(("label", "said", "criterion", "work"), rows)
    if len(mistakes) > _MISTAKES_SHOWN:
        yield f"--json lists all {len(mistakes)} mistakes."
