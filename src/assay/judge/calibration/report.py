"""A calibration that the user asked for, and what they are told of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from assay.core.encoding import count_of, shorten
from assay.core.errors import Cause, ExitCode
from assay.core.views.blocks import Block, Table, and_more, badge
from assay.core.views.text import percent
from assay.judge.calibration.bar import BAR, FEWEST_BAD, FEWEST_GOOD, LabelScore, Score
from assay.judge.calibration.examples import SHIPPED, Example, Examples
from assay.judge.calibration.qualifications import entry_for, recorded
from assay.judge.calibration.roles import JudgeRole
from assay.judge.calibration.running import Until, calibrate
from assay.judge.opinion import Opinion, Verdict
from assay.models.lockfile import Lockfile, Qualification, latest
from assay.models.references import ModelSpec
from assay.runtime.session import Session, Setup, open_session

_MISTAKES_SHOWN = 8


class Mistake(Struct):
    criterion: str
    work: str
    label: Verdict
    said: Verdict | None
    cause: Cause | None
    detail: str

    @classmethod
    def of(cls, draft: Example, said: Opinion) -> "Mistake":
        detail = said.detail or " ".join(said.issues)
        return cls(draft.criterion, draft.work, draft.verdict, said.verdict, said.cause, detail)


class CalibrationReport(Struct, kw_only=True):
    run: str
    role: str
    model: str
    identity: str | None
    prompt_version: str
    examples: str
    outcome: Literal["qualified", "refused", "undecided"]
    qualified: bool | None
    holds_for: int | None  # The number of criteria; None for all.
    agreed: int  # The drafts on which it gave the label's verdict, of those that it graded.
    graded: int
    false_passes: int
    false_fails: int
    bad: LabelScore
    good: LabelScore
    cause: Cause | None
    detail: str
    mistakes: list[Mistake]
    recorded_in: Path | None
    exit_code: ExitCode


async def qualify_judge(
    setup: Setup, role: JudgeRole, reference: str | None, examples: Examples, until: Until
) -> CalibrationReport:
    """Try the model afresh. A settled, live outcome replaces what assay.lock said of the same."""
    lockfile = Lockfile(setup.config)
    lockfile.read()  # A file that could not take the outcome is better refused before the calls.
    async with open_session("models qualify", setup) as session:
        judge = role.model(session, reference)
        found = await calibrate(session, role, judge, examples, until)
        score, outage, qualified = found.score, found.outage, found.score.qualified
        entry = entry_for(role, judge.spec, found.identity or "", examples, score)
        if is_recorded := qualified is not None and setup.tape_mode != "replay":
            _record(session, role, judge.spec, entry)
        session.exit_code = found.exit_code
    return CalibrationReport(
        run=session.name,
        role=role.name,
        model=judge.spec.reference,
        identity=found.identity,
        prompt_version=role.version,
        examples=examples.name,
        outcome="undecided" if qualified is None else "qualified" if qualified else "refused",
        qualified=qualified,
        holds_for=len(entry.scope) or None,
        agreed=score.bad.agreed + score.good.agreed,
        graded=score.bad.graded + score.good.graded,
        false_passes=score.bad.wrong,
        false_fails=score.good.wrong,
        bad=score.bad,
        good=score.good,
        cause=outage.cause if outage else None,
        detail=outage.detail if outage else "",
        mistakes=[Mistake.of(*mistake) for mistake in found.mistakes],
        recorded_in=lockfile.path if is_recorded else None,
        exit_code=found.exit_code,
    )


def _record(session: Session, role: JudgeRole, spec: ModelSpec, entry: Qualification) -> None:
    earlier = latest(filter(entry.overlaps, recorded(session.config, role, spec, entry.identity)))
    session.journal.note("qualification", summary=entry.summary, entry=entry)
    Lockfile(session.config).put(entry)
    if earlier and earlier.qualified != entry.qualified:
        outcome = "qualification" if earlier.qualified else "refusal"
        session.observer.notice(
            f"This replaces the {outcome} of {earlier.date}: {earlier.summary}."
        )


def calibration_view(report: CalibrationReport, role: JudgeRole) -> Iterator[Block]:
    colour = {"qualified": "pass", "refused": "fail", "undecided": "error"}[report.outcome]
    yield badge(colour, report.outcome.upper()), f"{report.model} as {report.role}"
    if report.cause:
        yield f"{report.cause}: {report.detail}"
    if report.graded:
        yield from _scores(report)
    rows = [
        [m.label, m.said or m.cause, shorten(m.criterion, 44), shorten(m.work, 44)]
        for m in report.mistakes[:_MISTAKES_SHOWN]
    ]
    yield Table(("label", "said", role.subject, "work"), rows)
    yield and_more(len(report.mistakes) - _MISTAKES_SHOWN)
    if Score(report.bad, report.good).has_too_few:
        yield (
            f"These are too few examples to qualify a judge: {report.bad.total} distinct ones "
            f"labelled fail and {report.good.total} labelled pass. Even a faultless judge needs "
            f"{FEWEST_BAD} and {FEWEST_GOOD}. Add more: 60 and 40 leave room for a few mistakes."
        )
    if not report.recorded_in:
        yield "Nothing was recorded."
        return
    if report.holds_for:
        yield f"This holds only for each {role.subject} with a bad draft: {report.holds_for} here."
    yield f"Recorded in {report.recorded_in}. Commit it, and CI need not ask."


def _scores(report: CalibrationReport) -> Iterator[Block]:
    labels = "the labels" if report.examples == SHIPPED else "you"
    drafts, share = count_of(report.graded, "draft"), percent(report.agreed / report.graded)
    yield f"It agrees with {labels} on {report.agreed} of {drafts} ({share})."
    yield f"Examples: {report.examples}. The bar: {BAR}."
    rows = [
        [name, f"{side.graded} of {side.total}", wrong, str(side.no_verdict), str(side.allowed)]
        for name, side, wrong in (
            ("bad", report.bad, f"{report.bad.wrong} passed"),
            ("good", report.good, f"{report.good.wrong} failed"),
        )
    ]
    yield Table(("drafts", "graded", "wrongly", "no verdict", "mistakes allowed"), rows)
    left = sum(side.total - side.graded for side in (report.bad, report.good))
    if left and not report.cause:
        yield f"The other {count_of(left, 'draft')} could not change this. --all grades them too."
