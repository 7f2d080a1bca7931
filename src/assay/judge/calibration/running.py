"""Putting a judge to labelled drafts."""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from assay.core.errors import MODEL_CAUSES, Cause
from assay.judge.calibration.bar import Score
from assay.judge.calibration.examples import Example, Examples
from assay.judge.opinion import Opinion, ask_opinion
from assay.judge.prompt import judge_request
from assay.models.model import Model
from assay.runtime.scheduler import side_by_side
from assay.runtime.session import Session

# Stopping early never changes the outcome: it waits until the drafts that are left cannot.
Until = Literal["settled", "refused", "the end"]

# A draft that does not fit the window says nothing of the judge's judgement.
_JUDGES_FAULT = MODEL_CAUSES - {Cause.CONTEXT_OVERFLOW}


@dataclass(slots=True)
class Trial:
    score: Score
    mistakes: list[tuple[Example, Opinion]] = field(default_factory=list)
    outage: Opinion | None = None  # The call that ended the trial before its time.

    @classmethod
    def of(cls, examples: Examples) -> "Trial":
        return cls(Score.blank(len(examples.labelled("fail")), len(examples.labelled("pass"))))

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


def _interleaved(examples: Examples) -> list[Example]:
    """Bad and good spread evenly, so that a judge that leans either way is soon found out."""
    placed = [
        (index / len(side), example)
        for side in (examples.labelled("fail"), examples.labelled("pass"))
        for index, example in enumerate(side)
    ]
    return [example for _, example in sorted(placed, key=lambda pair: pair[0])]


async def calibrate(
    session: Session, judge: Model, examples: Examples, until: Until, at_once: int
) -> Trial:
    trial = Trial.of(examples)
    waiting = takewhile(lambda _: not trial.is_over(until), _interleaved(examples))
    label = f"Calibrating {judge.spec.reference}"

    with session.observer.progress(label, len(examples.drafts)) as advance:

        async def grade(example: Example) -> None:
            request = judge_request(example.work, example.criterion, example.task)
            opinion = await ask_opinion(session, judge, request, example.work, "calibration")
            trial.count(example, opinion)
            advance(1)

        await side_by_side(waiting, grade, at_once)
    return trial
