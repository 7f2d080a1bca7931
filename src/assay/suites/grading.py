"""From a proven answer to a sample's outcome."""

from assay.errors import Cause
from assay.ledger.records import CheckResult, SampleRecord
from assay.suites.bench import Bench
from assay.suites.checks.base import Answer, Check
from assay.suites.jobs import Job


async def grade(job: Job, sample: SampleRecord, bench: Bench) -> None:
    """Apply the checks that need no model. The outcome stays None if a judge is still to speak."""
    answer = Answer(sample.output, sample, job.variables, job.judge, bench)
    results = [await _apply(check, answer) for check in job.checks if not check.needs_judge]
    sample.checks = tuple(results)
    _settle(sample)
    if job.judge and sample.outcome == "pass":
        sample.outcome = None


async def grade_by_judge(job: Job, sample: SampleRecord, bench: Bench) -> None:
    answer = Answer(sample.output, sample, job.variables, job.judge, bench)
    results = [await _apply(check, answer) for check in job.checks if check.needs_judge]
    sample.checks += tuple(results)
    _settle(sample)


async def _apply(check: Check, answer: Answer) -> CheckResult:
    try:
        return await check.grade(answer)
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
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
