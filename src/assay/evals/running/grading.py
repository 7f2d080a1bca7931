"""From a proven answer to a sample's outcome."""

from collections.abc import Iterable
from typing import Any

from msgspec import structs

from assay.core.errors import AssayError, Cause, is_outage
from assay.evals.checks.base import Answer, Check
from assay.evals.running.jobs import Job
from assay.ledger.records import CheckResult, SampleRecord
from assay.runtime.session import Session


async def grade(job: Job, sample: SampleRecord, session: Session) -> None:
    """Apply the checks that need no model. The outcome stays None if a judge is still to speak."""
    if sample.outcome is None:
        sample.checks = await _apply(job.checks, job, sample, session)
        if job.judged_checks:  # A judge never sees a failed sample, so these cannot wait for it.
            results = await _apply(_hard_parts(job.judged_checks), job, sample, session)
            sample.checks += tuple(result for result in results if result.hard)
        if job.target and (objection := job.target.objection(sample)):
            sample.checks += (objection,)
        _settle(sample)
        if job.judged_checks and sample.outcome == "pass":
            sample.outcome = None
    elif sample.evidence is not None:
        # There is no answer, but what the target did on the way must still pass the hard checks.
        hard = _hard_parts((*job.checks, *job.judged_checks))
        sample.checks = await _apply(hard, job, sample, session)
        if any(result.hard for result in sample.checks):
            sample.outcome, sample.cause = "fail", None


def reopen(sample: SampleRecord) -> None:
    """Make a stored sample ready for `grade`. A call that was broken stays broken."""
    if sample.outcome == "fail" and sample.detail:  # A broken call that failed a hard check.
        sample.outcome, sample.cause = "error", Cause.TARGET_ERROR
    elif sample.cause is None or any(check.cause is sample.cause for check in sample.checks):
        sample.outcome = None


async def grade_by_judge(job: Job, sample: SampleRecord, session: Session) -> None:
    sample.checks += await _apply(job.judged_checks, job, sample, session)
    _settle(sample)


class _Unknown(Check, frozen=True, tag="unknown"):
    """Stands in for a check that is not hard."""

    words: str

    def expected(self) -> str:
        return self.words

    async def grade(self, answer: Answer) -> CheckResult:
        return self.undecided("Only its hard checks were graded.")


def _hard_parts(checks: Iterable[Check]) -> list[Check]:
    """Checks that fail just when their hard parts make them, whatever the rest would say."""
    return [_masked(check) for check in checks if any(part.hard for part in check.with_parts())]


def _masked(value: Any) -> Any:
    if isinstance(value, tuple) and all(isinstance(item, Check) for item in value):
        return tuple(map(_masked, value))
    if not isinstance(value, Check) or value.hard:
        return value
    if not any(part.hard for part in value.with_parts()):
        return _Unknown(value.expected())
    return structs.replace(value, **{k: _masked(v) for k, v in structs.asdict(value).items()})


async def _apply(
    checks: Iterable[Check], job: Job, sample: SampleRecord, session: Session
) -> tuple[CheckResult, ...]:
    answer = Answer(sample.output, sample.tool_calls, sample, job, session)
    results = []
    for check in checks:
        result = await _grade_one(check, answer)
        if result.outcome == "fail":
            for part in _hard_parts([check]):
                result.hard = check.hard or (await _grade_one(part, answer)).outcome == "fail"
        results.append(result)
    return tuple(results)


async def _grade_one(check: Check, answer: Answer) -> CheckResult:
    try:
        return await check.grade(answer)
    except Exception as error:  # A third party's check can raise anything.
        if is_outage(error):
            return check.undecided(f"The check met an outage: {error}", Cause.UNREACHABLE)
        if isinstance(error, AssayError):
            raise
        return check.undecided(f"The check crashed: {type(error).__name__}: {error}")


def _settle(sample: SampleRecord) -> None:
    """One failed check fails the sample, whatever a check that crashed would have said."""
    sample.outcome, sample.cause, sample.detail = "pass", None, ""
    scores = []
    for result in sample.checks:
        if result.outcome == "fail":
            sample.outcome, sample.cause, sample.detail = "fail", None, ""
        elif result.outcome == "error" and sample.outcome == "pass":
            sample.outcome, sample.detail = "error", result.reason
            sample.cause = result.cause or Cause.CHECK_ERROR
        if result.score is not None:
            scores.append(result.score)
    sample.score = sum(scores) / len(scores) if scores else None
