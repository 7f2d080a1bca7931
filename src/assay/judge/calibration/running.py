"""Putting a judge to labelled drafts, each of which is stored as a case."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Literal

from assay.core.encoding import shorten
from assay.core.errors import NOT_PASSING, CallError, Cause, ExitCode, ended_by
from assay.judge.calibration.bar import LabelScore, Score
from assay.judge.calibration.examples import Example, Examples
from assay.judge.calibration.roles import JudgeRole
from assay.judge.opinion import Opinion
from assay.ledger.records import SuiteRules
from assay.models.model import Model
from assay.runtime.session import Session
from assay.runtime.trials import Measurement, Trial, run_trials

# Stopping early never changes the outcome: it waits until the drafts that are left cannot.
Until = Literal["settled", "refused", "the end"]

# A draft that does not fit the window says nothing of the judge's judgement.
_JUDGES_FAULT = NOT_PASSING - {Cause.CONTEXT_OVERFLOW}
_SIDES = {"fail": "bad-drafts", "pass": "good-drafts"}


@dataclass(slots=True)
class Calibration:
    score: Score
    identity: str | None = None  # None if the model was not to be had.
    mistakes: list[tuple[Example, Opinion]] = field(default_factory=list)
    outage: Opinion | None = None  # The call that ended it before its time.

    def count(self, example: Example, opinion: Opinion) -> None:
        if opinion.cause and opinion.cause not in _JUDGES_FAULT:
            self.outage = self.outage or opinion
            return
        self.score.count(example.verdict, opinion.verdict)
        if opinion.verdict != example.verdict:
            self.mistakes.append((example, opinion))

    def is_over(self, until: Until) -> bool:
        qualified = self.score.qualified
        stops = {"settled": qualified is not None, "refused": qualified is False, "the end": False}
        return self.outage is not None or stops[until]

    @property
    def exit_code(self) -> ExitCode:
        if (qualified := self.score.qualified) is not None:
            return ExitCode.PASSED if qualified else ExitCode.FAILED
        if not self.outage:
            return ExitCode.UNDECIDED
        return ended_by(self.outage.cause, had_begun=self.identity is not None)


async def calibrate(
    session: Session, role: JudgeRole, judge: Model, examples: Examples, until: Until
) -> Calibration:
    """Fills the session's run, which the caller finishes."""
    score = Score.blank(len(examples.labelled("fail")), len(examples.labelled("pass")))
    try:
        info = await judge.probe()
    except CallError as error:
        return Calibration(score, outage=Opinion(None, cause=error.cause, detail=error.detail))
    found = Calibration(score, info.identity)

    async def measure(example: Example, session: Session) -> Measurement:
        opinion = await role.grade(session, judge, example)
        found.count(example, opinion)
        if opinion.cause:
            raise CallError(opinion.cause, opinion.detail)
        said = " ".join([f"it said {opinion.verdict}.", *opinion.issues])
        return Measurement.of(opinion.verdict == example.verdict, said, shown=example.work)

    trials = [
        Trial(
            id=f"draft-{number}",
            expected=f'a {example.verdict} on "{shorten(example.criterion)}"',
            measure=partial(measure, example),
            model=judge.spec.reference,
            basis=(role.version, example),
            suite=f"{role.name}-{_SIDES[example.verdict]}",
        )
        for number, example in _interleaved(examples)
    ]
    sides = {"fail": score.bad, "pass": score.good}
    suites = [(_rules(role, label, side), side) for label, side in sides.items() if side.total]
    await run_trials(
        session,
        [rules for rules, _ in suites],
        trials,
        label=f"Calibrating {judge.spec.reference}",
        at_once=session.setup.concurrency or info.slots,
        is_over=lambda: found.is_over(until),
    )
    if not found.outage:  # Drafts that could not change the outcome are not missing from the run.
        for rules, side in suites:
            rules.planned = side.graded
    return found


def _rules(role: JudgeRole, label: str, side: LabelScore) -> SuiteRules:
    needed = Fraction(side.total - side.allowed, side.total)
    return SuiteRules(name=f"{role.name}-{_SIDES[label]}", path="", min_cases_passed=str(needed))


def _interleaved(examples: Examples) -> list[tuple[int, Example]]:
    """Bad and good spread evenly, so that a judge that leans either way is soon found out."""
    numbered = list(enumerate(examples.drafts, 1))
    sides = ([pair for pair in numbered if pair[1].verdict == label] for label in _SIDES)
    placed = [(index / len(side), pair) for side in sides for index, pair in enumerate(side)]
    return [pair for _, pair in sorted(placed, key=lambda each: each[0])]
