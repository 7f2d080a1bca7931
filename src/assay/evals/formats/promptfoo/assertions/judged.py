"""Model-graded assertions that are more than one criterion for the judge."""

from functools import partial
from typing import Any, ClassVar

from msgspec import structs

from assay.core.errors import Cause
from assay.core.files.place import Place
from assay.evals.checks.base import Answer, Check, quoted
from assay.evals.checks.grounded import Grounded
from assay.evals.checks.judge import Judge, session_of
from assay.evals.formats.promptfoo.assertions.outputs import (
    TransformedAnswer,
    output_of,
    transformed,
)
from assay.evals.formats.promptfoo.code.scripts import Script
from assay.judge import comparison
from assay.judge.calibration.roles import JUDGE
from assay.judge.grounded import grounded
from assay.judge.grounding.passages import statements
from assay.ledger.queries import cases_of, samples_of
from assay.ledger.records import CheckResult
from assay.runtime.session import Session

ADDRESSES = "Answers the question that was asked"
HELPS = "Gives information that helps to answer the question"
FACTUAL = "Agrees with this fact: {}"


def context_text(value: Any) -> str | None:
    parts = value if isinstance(value, list) else [value]
    return "\n\n".join(parts) if parts and all(isinstance(p, str) and p for p in parts) else None


def require_context(value: Any, place: Place) -> str:
    if (text := context_text(value)) is None:
        raise place.error("This assertion needs a variable `context`, or a `contextTransform`.")
    return text


class _OnContext(Check, frozen=True):
    """The share of some sentences that are as they should be must reach the threshold."""

    context: str | Script
    variables: dict[str, Any]  # For the script.
    threshold: float

    async def grade(self, answer: Answer) -> CheckResult:
        context: Any = self.context
        if isinstance(context, Script):
            output = answer.before if isinstance(answer, TransformedAnswer) else output_of(answer)
            try:
                context = context_text(await transformed(context, output, self.variables, answer))
            except ValueError as error:
                return self.undecided(str(error))
        if context is None:
            return self.undecided("`contextTransform` must give a text, or a list of texts.")
        found = await self.sentences(answer, context)
        good = sum(result.outcome == "pass" for result in found.values())
        open_ones = [result for result in found.values() if result.outcome == "error"]
        share, at_most = good / (len(found) or 1), (good + len(open_ones)) / (len(found) or 1)
        if open_ones and (share < self.threshold <= at_most or len(open_ones) == len(found)):
            return self.undecided(open_ones[0].reason, open_ones[0].cause or Cause.CHECK_ERROR)
        stray = ", ".join(quoted(text) for text, r in found.items() if r.outcome == "fail")
        reason = f"{good} of {len(found)} did" + (f", but not {stray}" if stray else "")
        return self.verdict(share >= self.threshold, reason, share)

    async def sentences(self, answer: Answer, context: str) -> dict[str, CheckResult]:
        raise NotImplementedError


class FollowsFromContext(_OnContext, frozen=True, tag="grounded"):
    reference: str | None  # Its sentences are looked for, in place of the answer's.

    def expected(self) -> str:
        whose = quoted(self.reference) if self.reference else "the answer"
        return f"{self.threshold:.0%} of the sentences of {whose} to follow from the context"

    async def prepare(self, session: Session) -> None:
        await Grounded("").prepare(session)

    async def sentences(self, answer: Answer, context: str) -> dict[str, CheckResult]:
        found = await grounded(session_of(answer), self.reference or answer.text, context)
        if found.cause and found.cause is not Cause.JUDGE_UNSURE:
            return {"": self.undecided(found.detail, found.cause)}
        return {
            text: self.verdict(said.verdict == "pass")
            if said.verdict
            else self.undecided(said.detail, said.cause or Cause.CHECK_ERROR)
            for text, said in found.sentences.items()
        }


class RelevantContext(_OnContext, frozen=True, tag="context-relevance"):
    needs_judge: ClassVar[bool] = True

    judge: Judge

    def expected(self) -> str:
        return f"{self.threshold:.0%} of the context's sentences to bear on the query"

    async def sentences(self, answer: Answer, context: str) -> dict[str, CheckResult]:
        return {
            text: await self.judge.grade(structs.replace(answer, text=text))
            for text in statements(context)
        }


class SelectBest(Check, frozen=True, tag="select-best"):
    """It is graded with the judge's checks, by when every prompt and model has answered."""

    needs_judge: ClassVar[bool] = True

    criterion: str
    prompt_version: str = comparison.VERSION

    def expected(self) -> str:
        return f"the judge to find no better answer to this test: {quoted(self.criterion)}"

    async def grade(self, answer: Answer) -> CheckResult:
        own, session = answer.sample, session_of(answer)
        rivals = [
            (case, sample)
            for case in list(cases_of(session.ledger, own.run, answer.job.id))
            if case.suite == answer.job.suite and case.position != own.position
            for sample in samples_of(session.ledger, case)
            if sample.repeat == own.repeat
        ]
        if not rivals:
            return self.undecided("There is no other answer to this test to hold it against.")
        judge, undecided = JUDGE.model(session, answer.job.judge), None
        for case, rival in rivals:
            name = " with ".join(filter(None, (case.model, case.prompt)))
            if rival.output.split() == own.output.split():
                if case.position < own.position:
                    return self.verdict(False, f"{name} gave the same answer first")
                continue
            if rival.cause and not any(check.cause is rival.cause for check in rival.checks):
                undecided = self.undecided(f"{name} gave no answer to compare.", rival.cause)
                continue
            texts = sorted((own.output, rival.output))
            compare = partial(
                comparison.better_than, session, judge, texts[0], texts[1], self.criterion
            )
            # A tape holds a call under one case, so there each case must make its own.
            key = (self, own.run, answer.job.judge, *texts)
            said = await (compare() if session.tapes else session.once(key, compare))
            if not said.verdict:
                undecided = self.undecided(said.detail, said.cause or Cause.CHECK_ERROR)
            elif (said.verdict == "pass") == (texts[0] == rival.output):
                return self.verdict(False, f"the judge prefers that of {name}")
        return undecided or self.verdict(True)
